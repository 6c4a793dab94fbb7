"""The flags that set a context binary's shapes, outputs and layouts."""

import json

import numpy as np
import pytest
from onnx import helper

from tests.small_models import results, save, tensor, write_raw


@pytest.fixture
def here(qtiqnn, tmp_path):
    """Runs the command beside model.onnx, where sum = image + bias and y is beyond any importer."""
    nodes = [
        helper.make_node("Add", ["image", "bias"], ["sum"]),
        helper.make_node("Neg", ["sum"], ["negated"]),
        helper.make_node("Unheard", ["negated"], ["y"]),
    ]
    inputs = [tensor("image", [1, 3, "height", "width"]), tensor("bias", [1, "count"])]
    save(tmp_path / "model.onnx", nodes, inputs, [tensor("y", None)])
    return lambda line, **options: qtiqnn(*line.split(), cwd=tmp_path, **options)


COMPILE = "compile model.onnx -o out.qctx --input-shape image=1,3,4,2 --input-shape bias=1,2"


def shapes(here, side):
    return {
        each["name"]: each["shape"]
        for each in json.loads(here("info out.qctx --json").stdout)[side]
    }


def test_shapes_are_fixed_and_the_graph_is_cut(here):
    here(f"{COMPILE} --out_node negated --out_node sum")
    assert shapes(here, "inputs") == {"image": [1, 3, 4, 2], "bias": [1, 2]}
    assert list(shapes(here, "outputs")) == ["negated", "sum"]
    here("compile out.qctx -o out.qctx --outputs sum --input-shape bias=1,2")
    assert shapes(here, "outputs") == {"sum": [1, 3, 4, 2]}


def test_layouts_move_the_elements(here, tmp_path):
    here(f"{COMPILE} --outputs sum,negated --input-layout image=NHWC --output-layout sum=nhwc")
    image = np.arange(24).reshape(1, 4, 2, 3)
    write_raw(tmp_path / "image.raw", image)
    write_raw(tmp_path / "bias.raw", [100, 200])
    (tmp_path / "list").write_text("image.raw bias.raw\n")
    here("run --model out.qctx --input_list list")
    total = image + np.array([[100], [200]])
    assert results(tmp_path / "output/Result_0") == {
        "sum.raw": total.ravel().tolist(),
        "negated.raw": (-total).transpose(0, 3, 1, 2).ravel().tolist(),
    }

    here("compile out.qctx -o out.qctx --input-layout image=NCHW --output-layout sum=NHWC")
    assert shapes(here, "inputs")["image"] == [1, 3, 4, 2]
    assert shapes(here, "outputs")["sum"] == [1, 4, 2, 3]


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--outputs nowhere", 1, '"nowhere"'),
        ("--outputs sum --input-shape other=1", 1, '"image", "bias"'),
        ("--outputs sum --input-shape bias=2,2", 1, "cannot be [2,2]"),
        ("--outputs sum --input-layout bias=NHWC", 1, "four axes"),
        ("--input-shape 1,3", 2, "names no tensor"),
        ("--output-layout sum=CHWN", 2, "NCHW or NHWC"),
    ],
)
def test_a_wrong_boundary_is_refused(here, flags, status, words):
    done = here(f"{COMPILE} {flags}", check=False)
    assert done.returncode == status
    assert words in done.stderr
