"""Generated models in the forms of Ultralytics' exports, which must need no settings."""

import io
import json
import zipfile

import numpy as np
import pytest
from onnx import helper

from tests import tflite_models as tflite
from tests.small_models import save, tensor

# In an input of 64x64, the frame is a band from row 16 to row 48, at a quarter of its size.
PIPELINE = (
    "videotestsrc num-buffers=1 ! video/x-raw,width=256,height=128 ! qtiqnn model={} ! "
    "qtiqnnpostprocess ! qtiqnnjson ! fakesink"
)
SIDE = 64
CELLS = 8 * 8 + 4 * 4 + 2 * 2
CENTRED = [24, 30, 16, 12]
CORNERS = [16, 24, 32, 36]
IN_FRAME = [64, 32, 64, 48]
SCORES = [0.125, 0.875]


def metadata(task, end2end=False, args=None, **more):
    return {
        "description": "Ultralytics YOLO11n model trained on pets.yaml",
        "author": "Ultralytics",
        "stride": 32,
        "task": task,
        "batch": 1,
        "imgsz": [SIDE, SIDE],
        "names": {0: "cat", 1: "Ann's 犬, big"},
        "args": {"batch": 1, "dynamic": False, "nms": False, "opset": None} | (args or {}),
        **({} if end2end is None else {"end2end": end2end}),
        **more,
    }


def by_cell(*values):
    """[1,values,cells], with one object."""
    planes = np.zeros((1, len(values), CELLS), np.float32)
    planes[0, :, 70] = values
    return planes


def by_object(*values):
    """[1,300,values], with one object."""
    rows = np.zeros((1, 300, len(values)), np.float32)
    rows[0, 0] = values
    return rows


def onnx_export(folder, facts, *outputs, dtype=np.float32):
    """A model that gives these outputs for any picture."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    shape = ["batch", 3, "height", "width"] if facts["args"]["dynamic"] else [1, 3, SIDE, SIDE]
    nodes = [
        helper.make_node("ReduceMean", ["images"], ["mean"], keepdims=0),
        helper.make_node("Sub", ["mean", "mean"], ["zero"]),
    ]
    nodes += [
        helper.make_node("Add", ["zero", f"c{i}"], [f"output{i}"]) for i in range(len(outputs))
    ]
    return save(
        folder / "model.onnx",
        nodes,
        [tensor("images", shape, kind)],
        [tensor(f"output{i}", values.shape, kind) for i, values in enumerate(outputs)],
        {f"c{i}": values.astype(dtype) for i, values in enumerate(outputs)},
        {key: str(value) for key, value in facts.items()},
    )


def tflite_export(folder, output, name, text, compression=zipfile.ZIP_DEFLATED):
    mean = tflite.op("MEAN", tflite.data(1, SIDE, SIDE, 3), [0, 1, 2, 3])
    result = tflite.op("ADD", tflite.op("SUB", mean, mean), output)
    content = io.BytesIO(tflite.Model(result).content())
    with zipfile.ZipFile(content, "a", compression) as archive:
        archive.writestr(name, text)
    (folder / "model.tflite").write_bytes(content.getvalue())
    return folder / "model.tflite"


@pytest.fixture
def record_of(launch):
    return lambda model: launch(PIPELINE.format(model.name), cwd=model.parent)[0]


@pytest.fixture
def only_object(record_of):
    def find(model, box=IN_FRAME):
        (found,) = record_of(model)["objects"]
        assert (found["label"], found["score"]) == ("Ann's 犬, big", 0.875)
        assert found["box"] == pytest.approx(box, abs=0.1)
        return found

    return find


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(
    ("facts", "output"),
    [
        (metadata("detect"), by_cell(*CENTRED, *SCORES)),
        (metadata("detect", args={"dynamic": True}), by_cell(*CENTRED, *SCORES)),
        (metadata("detect", args={"nms": True}), by_object(*CORNERS, 0.875, 1)),
        (metadata("detect", end2end=True), by_object(*CORNERS, 0.875, 1)),
        (metadata("detect", end2end=None), by_cell(*CENTRED, *SCORES)),
        (metadata("detect", end2end=None), by_object(*CORNERS, 0.875, 1)),
    ],
    ids=["plain", "dynamic", "nms", "end2end", "old-v8", "old-v10"],
)
def test_a_detector(only_object, tmp_path, facts, output, dtype):
    only_object(onnx_export(tmp_path, facts, output, dtype=dtype))


@pytest.mark.parametrize("end2end", [False, True])
def test_a_pose_model_has_the_keypoints_that_it_says(only_object, tmp_path, end2end):
    # Three points of two numbers are as many numbers as two of three.
    points = [20, 26, 24, 30, 28, 34]
    output = (
        by_object(*CORNERS, 0.875, 1, *points) if end2end else by_cell(*CENTRED, *SCORES, *points)
    )
    found = only_object(onnx_export(tmp_path, metadata("pose", end2end, kpt_shape=[3, 2]), output))
    assert [point[:2] for point in found["keypoints"]] == [[80, 40], [96, 56], [112, 72]]


def test_an_oriented_detector(only_object, tmp_path):
    model = onnx_export(tmp_path, metadata("obb"), by_cell(*CENTRED, *SCORES, np.pi / 2))
    assert "corners" in only_object(model, box=[72, 24, 48, 64])


def test_a_segmenter(only_object, tmp_path):
    heads = by_cell(*CENTRED, *SCORES, *[1] * 32)
    model = onnx_export(tmp_path, metadata("segment"), heads, np.ones((1, 32, 16, 16)))
    assert "mask" in only_object(model)


def test_a_classifier(record_of, tmp_path):
    best = record_of(onnx_export(tmp_path, metadata("classify"), np.array([SCORES])))
    assert [(each["label"], each["score"]) for each in best["classifications"]] == [
        ("Ann's 犬, big", 0.875),
        ("cat", 0.125),
    ]


@pytest.mark.parametrize(
    ("name", "spell", "compression"),
    [
        ("metadata.json", json.dumps, zipfile.ZIP_DEFLATED),
        ("temp_meta.txt", str, zipfile.ZIP_STORED),
    ],
)
def test_a_tflite_detector_has_coordinates_up_to_one(
    only_object, tmp_path, name, spell, compression
):
    output = by_cell(*np.divide(CENTRED, SIDE), *SCORES)
    only_object(tflite_export(tmp_path, output, name, spell(metadata("detect")), compression))


def test_a_tflite_model_loads_without_its_damaged_metadata(qtiqnn, tmp_path):
    text = json.dumps(metadata("detect"))
    model = tflite_export(tmp_path, by_cell(*CENTRED, *SCORES), "metadata.json", text)
    content = bytearray(model.read_bytes())
    start = content.index(b"metadata.json") + len("metadata.json")
    content[start : start + 8] = b"\xff" * 8
    model.write_bytes(content)
    report = json.loads(qtiqnn("info", model, "--json").stdout)
    assert report["description"] == {}
    assert "load_error" not in report


def test_a_template_says_what_the_metadata_does(qtiqnn, tmp_path):
    facts = metadata("pose", args={"dynamic": True}, kpt_shape=[3, 2])
    model = onnx_export(tmp_path, facts, by_cell(*CENTRED, *SCORES, *[1] * 6))
    before = json.loads(qtiqnn("info", model, "--json").stdout)["description"]
    template = qtiqnn("info", model, "--template").stdout
    assert {"pad-value=114", "input-size=64x64", "keypoint-shape=3,2"} < set(template.splitlines())
    (tmp_path / "model.modelinfo").write_text(template)
    after = json.loads(qtiqnn("info", model, "--json").stdout)
    assert after["description_path"].endswith("model.modelinfo")
    assert after["description"] == before
