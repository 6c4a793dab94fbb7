"""An AArch64 build with the board's own libraries, under QEMU, where they find no SoC.

Only .ci/aarch64 runs this file, which is why pytest does not find it by its name.
"""

import json
import os
import subprocess

import pytest
from PIL import Image

from tests.conftest import plugin_paths
from tests.qnn.conftest import libraries


@pytest.fixture
def settings(build):
    return {"QTIQNN_QNN_PATH": libraries("2.47-aarch64")} | plugin_paths(build)


@pytest.fixture
def emulated(build, settings):
    def run(*arguments, status=0):
        done = subprocess.run(
            ["qemu-aarch64", build / "tools/qtiqnn", *arguments],
            capture_output=True,
            text=True,
            env=os.environ | settings,
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def test_info_reads_a_context_binary(emulated, samples):
    info = json.loads(
        emulated("info", "--json", samples / "qualcomm/yunet_w8a8_v68_qnn.bin").stdout
    )
    (image,) = info["inputs"]
    assert (image["name"], image["type"], image["shape"]) == ("image", "uint8", [1, 640, 640, 3])
    assert {output["name"]: output["shape"] for output in info["outputs"]} == {
        f"{name}_{stride}": [1, (640 // stride) ** 2, values]
        for name, values in {"cls": 1, "obj": 1, "bbox": 4, "kps": 10}.items()
        for stride in (8, 16, 32)
    }


def test_doctor_explains_the_missing_soc(emulated):
    findings = json.loads(emulated("doctor", "--json").stdout)["findings"]
    last = {each["subject"]: each for each in findings}
    assert [last[subject]["grade"] for subject in ("plugin", "cpu", "system")] == ["ok"] * 3
    assert "no Qualcomm SoC" in last["soc"]["text"]
    assert "QAIRT 2.47" in last["htp"]["text"]
    assert "No Snapdragon SOC detected" in last["htp"]["text"]
    assert "needs a Qualcomm SoC" in last["htp"]["remedy"]


def test_auto_goes_on_with_the_cpu_and_htp_does_not(emulated, samples):
    arguments = ["bench", samples / "tflite/vww_96_int8.tflite", "--runs", "1", "--json"]
    done = emulated(*arguments, "--backend", "auto", "--log_level", "info")
    assert json.loads(done.stdout)["backend"] == "cpu"
    assert "No Snapdragon SOC detected" in done.stderr
    assert "QNN error 4000" in emulated(*arguments, "--backend", "htp", status=1).stderr


def test_a_pipeline_on_auto_gives_the_cpus_results(launch, samples, settings, tmp_path):
    picture = Image.open(samples / "photos/astronaut.png").convert("RGB").resize((96, 96))
    (tmp_path / "picture.raw").write_bytes(picture.tobytes())

    def classes(backend):
        (record,) = launch(
            "filesrc location=picture.raw ! rawvideoparse format=rgb width=96 height=96 ! "
            f"qtiqnn model={samples}/tflite/vww_96_int8.tflite backend={backend} ! "
            "qtiqnnpostprocess labels-file=labels.txt ! qtiqnnjson ! fakesink",
            tmp_path,
            settings,
        )
        return record["classifications"]

    (tmp_path / "labels.txt").write_text("nobody\nperson\n")
    found = classes("auto")
    assert found[0]["label"] == "person"
    assert found == classes("cpu")
