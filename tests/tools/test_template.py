"""qtiqnn info --template."""

import json
import re

from onnx import helper

from tests.small_models import save, tensor


def settings_in(template):
    return dict(re.findall(r"^([a-z-]+)=(.*)$", template, re.MULTILINE))


def test_written_beside_a_model_it_gives_its_familys_usual_settings(qtiqnn, samples, tmp_path):
    model = tmp_path / "yolox.onnx"
    model.symlink_to(samples / "onnx/yolox_nano.onnx")
    # As a shell's redirection leaves it while the command runs.
    beside = tmp_path / "yolox.onnx.modelinfo"
    beside.touch()
    beside.write_text(qtiqnn("info", model, "--template").stdout)
    assert json.loads(qtiqnn("info", model, "--json").stdout)["description"] == {
        "pixel-std": [1, 1, 1],
        "channel-order": "bgr",
        "resize": "letterbox-top-left",
        "pad-value": 114,
        "decoder": "yolox",
    }
    assert settings_in(qtiqnn("info", model, "--template").stdout) == settings_in(
        beside.read_text()
    )


def test_every_example_is_valid_and_a_tensors_name_stays_a_comment(qtiqnn, tmp_path):
    name = "in\npad-value=7"
    shape = [1, 3, "height", "width"]
    node = helper.make_node("Relu", [name], ["out"])
    model = save(tmp_path / "m.onnx", [node], [tensor(name, shape)], [tensor("out", shape)])
    template = qtiqnn("info", model, "--template").stdout
    assert settings_in(template) == {}
    assert re.search("^# To be settled: .*input-size", template, re.MULTILINE)

    # The two that are left out conflict with labels-file and with the model's one graph.
    examples = re.sub("^#(?!labels=|graph=)(?=[a-z])", "", template, flags=re.MULTILINE)
    (tmp_path / "m.modelinfo").write_text(examples)
    described = json.loads(qtiqnn("info", model, "--json").stdout)["description"]
    assert len(described) > 10
    assert described.keys() == settings_in(examples).keys()
    assert qtiqnn("info", model, "--template", "--json", check=False).returncode == 2
