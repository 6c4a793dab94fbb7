"""Numbers are read and printed alike in an application whose locale has a decimal comma."""

import json
import os
import subprocess

import numpy as np
import pytest
from onnx import helper

from tests.conftest import skip_unless
from tests.preloading import preloaded
from tests.small_models import save, tensor, write_raw

PROOF = "the locale writes 0,5\n"


@pytest.fixture(scope="module")
def german(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    made = subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"])
    skip_unless(made.returncode == 0, "needs the sources of locales")
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"} | preloaded(
        build, "libadopt-locale.so"
    )


@pytest.fixture
def means(tmp_path):
    """Its scores are the means of a picture's channels, times 1, 0.5 and 0.25."""
    nodes = [
        helper.make_node("GlobalAveragePool", ["picture"], ["means"]),
        helper.make_node("Flatten", ["means"], ["row"]),
        helper.make_node("Mul", ["row", "factors"], ["scores"]),
    ]
    (tmp_path / "m.modelinfo").write_text(
        "[qtiqnn]\npixel-mean=127.5\npixel-std=255.0\nscore-threshold=0.125\nmax-detections=1000\n"
    )
    return save(
        tmp_path / "m.onnx",
        nodes,
        [tensor("picture", [1, 3, 8, 8])],
        [tensor("scores", [1, 3])],
        {"factors": np.array([1, 0.5, 0.25], np.float32)},
    )


def test_the_command(qtiqnn, german, means, tmp_path):
    write_raw(tmp_path / "x.raw", np.linspace(-0.5, 0.5, 192))
    (tmp_path / "list").write_text("x.raw")
    encoding = {"bitwidth": 8, "scale": 0.0125, "offset": -128}
    (tmp_path / "over").write_text(json.dumps({"activation_encodings": {"scores": [encoding]}}))
    printed = ""
    for line in (
        "quantize m.onnx --calibration list --overrides over --pixel-mean 100.25 -o q.qctx",
        "info q.qctx",
        "info q.qctx --json",
        "info m.onnx --template",
    ):
        usual = qtiqnn(*line.split(), cwd=tmp_path)
        done = qtiqnn(*line.split(), cwd=tmp_path, env=german)
        assert (done.stdout, done.stderr) == (usual.stdout, PROOF + usual.stderr)
        printed += done.stdout
    for number in (
        "scale 0.0125,",
        "pixel-mean=100.25",
        "pixel-mean=127.5",
        '"max-detections": 1000',
    ):
        assert number in printed


def test_the_elements_in_text_and_in_pixels(launch, german, means, tmp_path):
    pipeline = (
        "videotestsrc pattern=white num-buffers=2 ! video/x-raw,format=RGB,width=320,height=240"
        " ! qtiqnn model=m.onnx pixel-mean=25.5 ! qtiqnnpostprocess ! qtiqnnjson location=-"
        " ! qtiqnnoverlay ! filesink location={}"
    )
    usual = launch(pipeline.format("usual.rgb"), cwd=tmp_path)
    done = launch(pipeline.format("german.rgb"), cwd=tmp_path, env=german, check=False)
    assert done.returncode == 0 and done.stderr.startswith(PROOF)
    found = [json.loads(line)["classifications"] for line in done.stdout.splitlines()]
    assert found == [record["classifications"] for record in usual]
    powers = np.exp((255 - 25.5) / 255 * np.array([1, 0.5, 0.25]))
    assert found[0][0]["score"] == pytest.approx(powers[0] / powers.sum(), abs=1e-3)
    drawn = (tmp_path / "german.rgb").read_bytes()
    assert drawn == (tmp_path / "usual.rgb").read_bytes()
    assert min(drawn) < 100


def test_the_c_api(build, german):
    done = subprocess.run(
        [build / "tests/capi/capi-test", "--gtest_filter=CModel.*"],
        env=os.environ | german,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert done.stderr.startswith(PROOF)
    assert "OK ] CModel.AFrameIsPreprocessedAsTheSettingsSay" in done.stdout
