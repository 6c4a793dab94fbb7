"""Real models, from their files to Qualcomm's libraries, by our tools alone."""

import json
import os
import subprocess

import numpy as np
import pytest

from tests.conftest import plugin_paths
from tests.expected_objects import overlap
from tests.pictures import photo, raw_picture

PREPROCESSING = {
    "yolox_nano": "--pixel-std 1 --channel-order bgr --resize letterbox-top-left --pad-value 114",
    "FastestDet": "--pixel-std 255 --channel-order bgr --resize stretch",
}
# At the usual 0.45, a pixel decides whether FastestDet's second box on the astronaut is suppressed.
THRESHOLDS = "score-threshold=0.4 iou-threshold=0.3"


@pytest.fixture(scope="module")
def quantized(qtiqnn, samples, tmp_path_factory):
    """Quantises a model once for both releases."""
    folder = tmp_path_factory.mktemp("quantized")

    def quantize(name, model):
        path = folder / f"{name}.qctx"
        if not path.exists():
            flags = PREPROCESSING.get(name, "").split()
            qtiqnn("quantize", model, "--calibration", samples / "photos", "-o", path, *flags)
        return path

    return quantize


@pytest.fixture
def on_cpu_and_v68(qtiqnn, build, samples, qairt, tmp_path):
    """The records of a photo, from the model on our engine and from its binary on libQnnHtp."""

    def record(source, settings):
        # The emulator writes to both standard streams, so the record goes to a file.
        pipeline = (
            f"gst-launch-1.0 -q {source} ! qtiqnn {settings} ! qtiqnnpostprocess {THRESHOLDS} !"
            " qtiqnnjson location=record.json ! fakesink"
        )
        subprocess.run(
            pipeline.split(),
            cwd=tmp_path,
            env=os.environ | plugin_paths(build),
            check=True,
            timeout=300,
        )
        return json.loads((tmp_path / "record.json").read_text())

    def records(model, name, settings="", size=None):
        library = qairt / "libQnnHtp.so"
        binary = tmp_path / "v68.bin"
        qtiqnn("compile", model, "--backend", library, "--target", "qcs6490", "-o", binary)
        picture = photo(samples, name)
        source = raw_picture(tmp_path, picture.resize(size or picture.size))
        return (
            record(source, f"model={model} backend=cpu {settings}"),
            record(source, f"model={binary} backend={library} {settings}"),
        )

    return records


def assert_same_objects(ours, theirs):
    """Each object that one is sure of, the other has too."""

    for record, other in ((ours, theirs), (theirs, ours)):
        certain = [each for each in record["objects"] if each["score"] > 0.6]
        assert certain
        for found in certain:
            alike = [each for each in other["objects"] if each["class_id"] == found["class_id"]]
            best = max(alike, key=lambda each: overlap(each["box"], found["box"]))
            assert overlap(best["box"], found["box"]) > 0.85
            assert best["score"] == pytest.approx(found["score"], abs=0.1)


@pytest.mark.parametrize("name", PREPROCESSING)
def test_a_float_detector_finds_the_same_on_v68(on_cpu_and_v68, quantized, samples, name):
    ours, theirs = on_cpu_and_v68(quantized(name, samples / f"onnx/{name}.onnx"), "astronaut")
    assert_same_objects(ours, theirs)
    assert theirs["objects"][0]["class_id"] == 0  # COCO's person


def test_a_qdq_detector_finds_the_same_on_v68(on_cpu_and_v68, samples):
    model = samples / "onnx/yunet_w8a8_qdq.onnx"
    assert_same_objects(*on_cpu_and_v68(model, "astronaut", "pixel-std=1 channel-order=bgr"))


def assert_same_class(ours, theirs):
    expected, found = ours["classifications"][0], theirs["classifications"][0]
    assert found["class_id"] == expected["class_id"]
    assert found["score"] == pytest.approx(expected["score"], abs=0.05)
    return found


def test_resnet18_knows_a_cat_on_v68(on_cpu_and_v68, quantized, fetched):
    model = quantized("resnet18", fetched("timm-resnet18"))
    found = assert_same_class(*on_cpu_and_v68(model, "chelsea"))
    assert found["label"] in {"tabby", "tiger cat", "Egyptian cat"}


def test_an_int8_tflite_classifier_sees_a_person_on_v68(on_cpu_and_v68, samples):
    model = samples / "tflite/vww_96_int8.tflite"
    found = assert_same_class(*on_cpu_and_v68(model, "astronaut", size=(96, 96)))
    assert found["class_id"] == 1


@pytest.mark.parametrize(
    "model",
    [
        "onnx/yolox_nano.onnx",
        "onnx/FastestDet.onnx",
        "onnx/yunet_s_640_640.onnx",
        "onnx/prisma_nchw.onnx",
        "onnx/pytorch_super_resolution.onnx",
        "tflite/face_detection_short_range.tflite",
        "tflite/selfie_segmentation.tflite",
        "timm-resnet18",
    ],
)
def test_a_float_model_matches_our_engine(qtiqnn, samples, fetched, qairt_247, tmp_path, model):
    path = samples / model if "/" in model else fetched(model)
    graph = json.loads(qtiqnn("info", path, "--json").stdout)
    size = np.prod(graph["inputs"][0]["shape"])
    np.random.default_rng(1).random(size, np.float32).tofile(tmp_path / "x.raw")
    (tmp_path / "list").write_text("x.raw")
    for folder, backend in (("ours", "cpu"), ("theirs", qairt_247 / "libQnnCpu.so")):
        flags = ("--input_list", "list", "--output_dir", folder, "--backend", backend)
        qtiqnn("run", "--model", path, *flags, cwd=tmp_path)

    files = list(tmp_path.glob("ours/Result_0/*.raw"))
    assert len(files) == len(graph["outputs"])
    for file in files:
        ours = np.fromfile(file, np.float32)
        theirs = np.fromfile(tmp_path / "theirs/Result_0" / file.name, np.float32)
        np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-4 * np.abs(ours).max())
