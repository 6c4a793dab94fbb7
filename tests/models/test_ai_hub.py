"""A generated folder in the form of AI Hub's detectors, which must need no settings."""

import json

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.small_models import save, tensor

CELLS = 84


def test_a_detector_with_three_outputs(launch, tmp_path):
    outputs = {
        "boxes": np.zeros((1, CELLS, 4), np.float32),
        "scores": np.zeros((1, CELLS), np.float32),
        "class_idx": np.zeros((1, CELLS), np.float32),
    }
    for values, found in zip(outputs.values(), [[16, 24, 32, 36], 0.875, 2], strict=True):
        values[0, 70] = found
    nodes = [
        helper.make_node("ReduceMean", ["image"], ["mean"], keepdims=0),
        helper.make_node("Sub", ["mean", "mean"], ["zero"]),
        *[helper.make_node("Add", ["zero", f"{name} c"], [name]) for name in outputs],
    ]
    save(
        tmp_path / "net.onnx",
        nodes,
        [tensor("image", [1, 3, 64, 64])],
        [tensor(name, values.shape, TensorProto.FLOAT) for name, values in outputs.items()],
        {f"{name} c": values for name, values in outputs.items()},
    )
    image = {"shape": [1, 3, 64, 64], "dtype": "float32", "io_type": "image"}
    (tmp_path / "metadata.json").write_text(
        json.dumps({"model_files": {"net.onnx": {"inputs": {"image": image}}}})
    )
    (tmp_path / "labels.txt").write_text("person\nbicycle\ncar\n")

    # In the input, the frame is a band from row 16 to row 48, at a quarter of its size.
    (record,) = launch(
        "videotestsrc num-buffers=1 ! video/x-raw,width=256,height=128 ! qtiqnn model=. ! "
        "qtiqnnpostprocess ! qtiqnnjson ! fakesink",
        cwd=tmp_path,
    )
    (found,) = record["objects"]
    assert (found["label"], found["score"]) == ("car", 0.875)
    assert found["box"] == pytest.approx([64, 32, 64, 48], abs=0.1)
