"""qtiqnn compile, and the flags that qtiqnn run has from qnn-sample-app."""

import hashlib
import json
import platform

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.small_models import results, save, tensor, write_raw

WEIGHTS = np.array([[1, 2], [3, -4]], np.float32)


@pytest.fixture
def here(qtiqnn, tmp_path):
    """Runs the command in a folder where product.onnx is y = relu(x * WEIGHTS), and x is [1, 2]."""
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["inner"]),
        helper.make_node("Relu", ["inner"], ["y"]),
    ]
    save(
        tmp_path / "product.onnx",
        nodes,
        [tensor("x", [1, 2])],
        [tensor("y", [1, 2])],
        {"w": WEIGHTS},
    )
    write_raw(tmp_path / "x.raw", [1, 2])
    (tmp_path / "list").write_text("x.raw\n")
    return lambda line, **options: qtiqnn(*line.split(), cwd=tmp_path, **options)


def test_a_saved_context_is_retrieved_with_the_sample_apps_flags(here, tmp_path):
    here("run --model product.onnx --backend cpu --input_list list --save_context saved")
    (tmp_path / "product.onnx").unlink()
    done = here(
        "run --retrieve_context output/saved.bin --backend cpu --input_list list"
        " --system_library libQnnSystem.so --output_dir again --num_inferences 2 --log_level info"
    )
    assert "already packed" in done.stderr
    assert results(tmp_path / "again/Result_1") == {"y.raw": [7, 0]}


def test_a_backend_library_that_is_missing_is_named(here, tmp_path):
    line = "run --model product.onnx --backend libQnnHtp.so --input_list list"
    done = here(line, check=False, env={"QTIQNN_QNN_PATH": tmp_path})
    assert done.returncode == 1
    assert "libQnnHtp.so" in done.stderr


def test_debug_writes_every_layers_output(here, tmp_path):
    here("run --model product.onnx --input_list list --debug")
    assert results(tmp_path / "output/Result_0") == {"inner.raw": [7, -6], "y.raw": [7, 0]}


@pytest.mark.parametrize(("level", "has_steps"), [("basic", False), ("detailed", True)])
def test_profiling_writes_a_chrome_trace(here, tmp_path, level, has_steps):
    here(f"run --model product.onnx --input_list list --profiling_level {level}")
    events = json.loads((tmp_path / "output/profile.json").read_text())["traceEvents"]
    assert {each["cat"] for each in events} == {"load", "finalize", "execute"} | (
        {"step"} if has_steps else set()
    )


def test_native_types_go_in_and_out_unconverted(here, tmp_path):
    node = helper.make_node("Neg", ["x"], ["y"])
    save(
        tmp_path / "m.onnx",
        [node],
        [tensor("x", [2], TensorProto.INT32)],
        [tensor("y", [2], TensorProto.INT32)],
    )
    np.array([2**24 + 1, -3], np.int32).tofile(tmp_path / "x.raw")
    here(
        "run --model m.onnx --input_list list --input_data_type native"
        " --output_data_type float_and_native"
    )
    folder = tmp_path / "output/Result_0"
    assert np.fromfile(folder / "y_native.raw", np.int32).tolist() == [-(2**24) - 1, 3]
    assert np.fromfile(folder / "y.raw", np.float32)[1] == 3


def test_lines_fill_a_batch_and_the_last_is_padded_with_zeros(here, tmp_path):
    nodes = [
        helper.make_node("ReduceSum", ["x"], ["sum"]),
        helper.make_node("Add", ["x", "sum"], ["y"]),
    ]
    save(tmp_path / "m.onnx", nodes, [tensor("x", [2, 2])], [tensor("y", [2, 2])])
    (tmp_path / "list").write_text("x.raw\n" * 3)
    folders = here("run --model m.onnx --input_list list").stdout.split()
    assert [results(tmp_path / each)["y.raw"] for each in folders] == [[7, 8], [7, 8], [4, 5]]


def test_several_models_become_graphs_with_a_list_each(here, tmp_path):
    save(
        tmp_path / "neg.onnx",
        [helper.make_node("Neg", ["x"], ["y"])],
        [tensor("x", [2])],
        [tensor("y", [2])],
    )
    here("compile product.onnx neg.onnx -o both.qctx")
    here("run --retrieve_context both.qctx --input_list list,list")
    assert results(tmp_path / "output/product/Result_0") == {"y.raw": [7, 0]}
    assert results(tmp_path / "output/neg/Result_0") == {"y.raw": [-1, -2]}
    assert here("run --model both.qctx --input_list __,list").stdout == "output/neg/Result_0\n"
    assert (
        "one for each graph (product, neg)"
        in here("run --model both.qctx --input_list list", check=False).stderr
    )
    assert json.loads(here("info both.qctx --graph neg --json").stdout)["inputs"][0]["shape"] == [2]


def test_a_binary_for_another_cpu_runs_here_and_compiles_again(here, tmp_path):
    foreign = "x86-64" if platform.machine() == "aarch64" else "qcs6490"
    here(f"compile product.onnx --target {foreign} -o a.qctx")
    assert "packed again" in here("run --retrieve_context a.qctx --input_list list").stderr
    here("compile a.qctx -o a.qctx")
    assert here("run --retrieve_context a.qctx --input_list list --output_dir b").stderr == ""
    assert (
        results(tmp_path / "output/Result_0")
        == results(tmp_path / "b/Result_0")
        == {"y.raw": [7, 0]}
    )


def test_a_binary_carries_its_description_and_labels(here, tmp_path):
    (tmp_path / "names.txt").write_text("café, noir\n犬\n")
    (tmp_path / "product.modelinfo").write_text("[qtiqnn]\nlabels-file=names.txt\npixel-std=2")
    here("compile product.onnx -o moved.qctx")
    (tmp_path / "names.txt").unlink()
    description = json.loads(here("info moved.qctx --json").stdout)["description"]
    assert description["labels"] == ["café, noir", "犬"]
    assert description["pixel-std"] == [2, 2, 2]


@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("compile product.onnx -o product.onnx", 1, "the model itself"),
        ("compile product.onnx product.onnx -o a.qctx", 1, "already has a graph"),
        ("compile product.onnx -o none/a.qctx", 1, "none"),
        ("compile product.onnx --target z80 -o a.qctx", 2, "z80"),
        ("run --retrieve_context product.onnx --input_list list", 1, "not a context binary"),
        ("run --model a --retrieve_context b --input_list list", 2, "excludes"),
        ("run --input_list list", 2, "--model or --retrieve_context"),
        ("run --model product.onnx --input_list list --output_data_type int", 2, "native_only"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(here, tmp_path, line, status, expected):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = here(line, check=False)
    assert done.returncode == status
    assert expected in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_example_op_package_serves_an_onnx_domain(here, build, tmp_path):
    nodes = [helper.make_node("Threshold", ["x"], ["y"], domain="com.example", level=1.5)]
    save(tmp_path / "m.onnx", nodes, [tensor("x", [2])], [tensor("y", [2])])
    library = (build / "examples/libthreshold.so").read_bytes()
    (tmp_path / "ops.so").write_bytes(library)
    line = "run --model m.onnx --input_list list"
    assert "com.example.Threshold" in here(line, check=False).stderr
    assert (
        "SHA-256" in here(f"{line} --op_packages ops.so:example_ops:{'0' * 64}", check=False).stderr
    )
    here(f"{line} --op_packages ops.so:example_ops:{hashlib.sha256(library).hexdigest()}")
    assert results(tmp_path / "output/Result_0") == {"y.raw": [0, 1]}


@pytest.mark.parametrize("name", ["yolox_nano", "FastestDet", "yunet_s_640_640"])
def test_a_real_models_binary_gives_the_same_bits(here, samples, tmp_path, name):
    (tmp_path / "m.onnx").symlink_to(samples / f"onnx/{name}.onnx")
    shape = json.loads(here("info m.onnx --json").stdout)["inputs"][0]["shape"]
    write_raw(tmp_path / "x.raw", np.random.default_rng(0).random(shape))
    here("compile m.onnx -o m.qctx")
    here("run --model m.onnx --input_list list --output_dir a")
    here("run --retrieve_context m.qctx --input_list list --output_dir b")
    assert results(tmp_path / "a/Result_0") == results(tmp_path / "b/Result_0") != {}
