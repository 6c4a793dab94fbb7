"""Every text format as people save it, mistype it and fail to download it."""

import json

import numpy as np
import onnx
import pytest
from onnx import helper

from tests.models import numpy_networks as networks
from tests.small_models import results, save, tensor, write_raw

WAYS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "notepad's utf-16": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "big-endian utf-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "spaces and blank lines": lambda text: (text.replace("\n", "  \n") + "\n \n\n").encode(),
}
FAILED_DOWNLOADS = {
    "Git LFS pointer": "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    "HTML page": "\n\n<!DocType HTML>\n<html><body>Sign in</body></html>\n",
}


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


FILES = {
    "description": ("m.modelinfo", "[qtiqnn]\npixel-std=58.5\nlabels=猫,café,ox\n"),
    "labels": ("названия.txt", "0 猫\n1 café\n2 hot dog\n"),
    "input_list": ("входы.txt", "# a comment\npicture:=é.raw\n"),
    "overrides": (
        "over.json",
        as_json({"activation_encodings": {"scores": [{"bitwidth": 16, "dtype": "int"}]}}),
    ),
    "backend_config": (
        "htp.json",
        as_json({"graphs": [{"vtcm_mb": 4}], "devices": [{"pd_session": "unsigned"}]}),
    ),
    "hub_config": (
        "hub/config.json",
        as_json({"model_type": "resnet", "id2label": {"0": "猫", "1": "café"}}),
    ),
    "hub_preprocessor": ("hub/preprocessor_config.json", as_json({"size": 96})),
    "ai_hub": (
        "metadata.yaml",
        "model_files:\n  m.onnx:\n    inputs:\n      picture:\n"
        "        io_type: image\n        value_range: [-1, 1]\n",
    ),
}


class Formats:
    """Each format's method uses the file of `FILES`, and gives what came of it."""

    def __init__(self, qtiqnn, build, folder):
        self.folder, self.qtiqnn = folder, qtiqnn
        self.npu = build / "tests/provider/libQnnHtp.so"
        (folder / "hub").mkdir(parents=True)
        nodes = [
            helper.make_node("Conv", ["picture", "weights"], ["maps"]),
            helper.make_node("Flatten", ["maps"], ["scores"]),
        ]
        weights = {"weights": np.ones((3, 3, 2, 2), np.float32)}
        shapes = [tensor("picture", [1, 3, 2, 2])], [tensor("scores", [1, 3])]
        save(folder / "m.onnx", nodes, *shapes, weights)
        write_raw(folder / "é.raw", range(12))

    def use(self, kind, content):
        """What came of it, or else the message."""
        name = FILES[kind][0]
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            return getattr(self, kind)(name)
        except ChildProcessError as refusal:
            return str(refusal)

    def command(self, *words):
        done = self.qtiqnn(*words, cwd=self.folder, check=False)
        if done.stderr:
            raise ChildProcessError(done.stderr)
        return done.stdout

    def info(self, *words):
        return json.loads(self.command("info", "--json", *words))

    def description(self, _):
        return self.info("m.onnx")["description"]

    ai_hub = description

    def labels(self, name):
        (self.folder / "m.modelinfo").write_text(f"[qtiqnn]\nlabels-file={name}", "utf-8")
        self.command("compile", "m.onnx", "-o", "c.qctx")
        return self.info("c.qctx")["description"]["labels"]

    def input_list(self, name):
        self.command("run", "--model", "m.onnx", "--input_list", name)
        return results(self.folder / "output/Result_0")

    def overrides(self, name):
        (self.folder / "list").write_text("é.raw", "utf-8")
        self.command("quantize", "m.onnx", "--calibration", "list", "--overrides", name, "-o", "q")
        return self.info("q")["outputs"][0]["type"]

    def backend_config(self, name):
        words = ["m.onnx", "--backend", self.npu]
        self.command("compile", *words, "--backend-config", name, "-o", "c.bin")
        packing = self.info(*words, "--backend-config", name)["packing"]
        return "the usual" if packing == self.info(*words)["packing"] else packing

    def hub_config(self, _):
        weights = networks.Weights()
        naming = {
            "head": "classifier.1",
            "prefix": "resnet.",
            "naming": networks.transformers_names,
        }
        networks.classifier(weights, np.zeros((3, 8, 8), np.float32), classes=2, **naming)
        weights.save(self.folder / "made", {})
        (self.folder / "made/model.safetensors").rename(self.folder / "hub/model.safetensors")
        return self.info("hub")["description"]

    def hub_preprocessor(self, name):
        (self.folder / "hub/config.json").write_text('{"model_type": "resnet"}')
        return self.hub_config(name)["input-size"]


@pytest.fixture
def formats(qtiqnn, build, tmp_path):
    return Formats(qtiqnn, build, tmp_path / "Müller 猫")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("description", "{'pixel-std': [58.5, 58.5, 58.5], 'labels': ['猫', 'café', 'ox']}"),
        ("labels", "['猫', 'café', 'hot dog']"),
        ("input_list", "{'scores.raw': [66.0, 66.0, 66.0]}"),
        ("overrides", "uint16"),
        ("backend_config", "qnn-"),
        ("hub_config", "'labels': ['猫', 'café']"),
        ("hub_preprocessor", "96x96"),
        ("ai_hub", "'pixel-mean': [127.5, 127.5, 127.5]"),
    ],
)
def test_every_way_of_saving_gives_the_clean_files_result(formats, kind, expected):
    text = FILES[kind][1]
    clean = formats.use(kind, text)
    assert expected in str(clean)
    for way, encode in WAYS.items():
        assert formats.use(kind, encode(text)) == clean, way


@pytest.mark.parametrize("kind", ["overrides", "backend_config"])
def test_json_may_have_comments_and_another_letter_case(formats, kind):
    text = FILES[kind][1]
    loud = text.upper().replace("SCORES", "scores")
    assert formats.use(kind, f"// mine\n{loud}") == formats.use(kind, text)


def test_a_description_is_known_by_its_extension_in_any_case(formats):
    (formats.folder / "A.MODELINFO").write_text("[qtiqnn]\nmodel=m.onnx\nresize=crop")
    assert formats.info("A.MODELINFO")["description"] == {"resize": "crop"}


@pytest.mark.parametrize(
    ("kind", "right", "typed", "line"),
    [
        ("description", "pixel-std", "pixel_sdt", "m.modelinfo:2: "),
        ("description", "qtiqnn", "qtiqn", "m.modelinfo:1: "),
        ("input_list", "picture", "pictrue", "входы.txt:2: "),
        ("overrides", "activation_encodings", "activation_encoding", "over.json: line 2: "),
        ("overrides", "dtype", "type", "over.json: line 6: "),
        ("backend_config", "vtcm_mb", "vctm_mb", "htp.json: line 4: "),
        ("backend_config", "devices", "device", "htp.json: line 7: "),
    ],
)
def test_a_mistyped_key_gets_its_line_and_the_nearest_key(formats, kind, right, typed, line):
    message = formats.use(kind, FILES[kind][1].replace(right, typed))
    assert line in message
    assert f'did you mean "{right}"?' in message


@pytest.mark.parametrize("kind", ["overrides", "backend_config", "hub_config"])
def test_a_key_that_is_set_twice_is_refused(formats, kind):
    message = formats.use(kind, '{"a": {"b": 1},\n"c": [{"b": 1}, {"b": 2,\n\n"b": 3}]}')
    assert 'line 4: "b" was already set on line 2' in message


@pytest.mark.parametrize(("called", "content"), FAILED_DOWNLOADS.items())
def test_a_failed_download_is_called_that(formats, called, content):
    def refusal(*words):
        return formats.qtiqnn(*words, cwd=formats.folder, check=False).stderr

    for name in ("a.onnx", "a.tflite", "a.qctx", "a.bin", "a.dlc", "a.so", "hub/model.safetensors"):
        (formats.folder / name).write_text(content)
        assert f"{name}: it is a" in (message := refusal("bench", name)) and called in message
    assert called in refusal("bench", "hub")

    model = onnx.load(formats.folder / "m.onnx")
    outside = {"save_as_external_data": True, "location": "w.data", "size_threshold": 0}
    onnx.save(model, formats.folder / "split.onnx", **outside)
    (formats.folder / "w.data").write_text(content.ljust(200))
    assert "w.data: it is a" in (message := refusal("bench", "split.onnx")) and called in message

    for kind in (
        "input_list",
        "overrides",
        "backend_config",
        "hub_config",
        "labels",
        "description",
    ):
        message = formats.use(kind, content)
        assert f"{FILES[kind][0]}: it is a" in message and called in message
