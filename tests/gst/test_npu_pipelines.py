"""The element on our own provider, which the fault layer has pose as an NPU."""

import numpy as np
import pytest
from onnx import helper

from tests.small_models import save, tensor

FRAMES = 12
# The levels of videotestsrc's red, whose means the model gives.
RED = [255, 0, 0]


@pytest.fixture
def board(build, launch, tmp_path):
    """Plays red frames under some rules. Gives the results and the calls that reached the NPU."""
    for name, factor in (("means", 1), ("doubled", 2)):
        nodes = [
            helper.make_node("ReduceMean", ["image"], ["mean"], axes=[2, 3], keepdims=0),
            helper.make_node("Mul", ["mean", "factor"], ["y"]),
        ]
        inputs, outputs = [tensor("image", [1, 3, 8, 8])], [tensor("y", [1, 3])]
        save(tmp_path / f"{name}.onnx", nodes, inputs, outputs, {"factor": np.float32(factor)})

    def play(rules="", settings="model=means.onnx", npu="arch=73", check=True):
        record = tmp_path / "record"
        record.write_text("")
        outcome = launch(
            f"videotestsrc pattern=red num-buffers={FRAMES} ! video/x-raw,format=RGB !"
            f" qtiqnn pixel-std=1 {settings} ! qtiqnnjson include-tensors=true ! fakesink",
            tmp_path,
            {
                "QTIQNN_QNN_PATH": build / "tests/provider",
                "QTIQNN_FAULTS": f"htp {npu}; build id=v2.47.0.260601; {rules}",
                "QTIQNN_FAULTS_RECORD": record,
                "QTIQNN_CACHE_DIR": tmp_path / "cache",
            },
            check=check,
        )
        if not check:
            return outcome
        results = [each["tensors"][0]["data"] if "tensors" in each else None for each in outcome]
        return results, [line.split()[0] for line in record.read_text().splitlines()]

    return play


def test_auto_takes_the_npu_and_compiles_once_for_each_sdk(board):
    results, calls = board()
    assert results == [RED] * FRAMES
    assert calls.count("graph_execute_async") == FRAMES
    # An input and an output for each of the three requests that may be in flight, and a few more.
    assert 2 <= calls.count("memory_register") < FRAMES
    assert "graph_finalize" in calls
    assert "graph_add_node" not in board()[1]
    assert "graph_add_node" in board("build id=v2.51.0.260901")[1]


@pytest.mark.parametrize("damaged", [".qctx", ".digest"])
def test_a_cached_binary_that_changed_is_compiled_again(board, tmp_path, damaged):
    board()
    (binary,) = (tmp_path / "cache").glob("*.qctx")
    # At its end, where our provider's own checksums do not look.
    with binary.with_suffix(damaged).open("ab") as file:
        file.write(bytes(64))
    results, calls = board()
    assert results == [RED] * FRAMES
    assert "graph_add_node" in calls
    assert "graph_add_node" not in board()[1]


@pytest.mark.parametrize(
    ("rules", "npu"), [("fail device_create code=14001", "arch=73"), ("", "arch=68")]
)
def test_auto_goes_on_with_the_cpu_where_a_named_backend_fails(board, rules, npu):
    results, calls = board(rules, npu=npu)
    assert results == [RED] * FRAMES
    assert "graph_execute_async" not in calls
    done = board(rules, "model=means.onnx backend=htp", npu, check=False)
    assert done.returncode != 0
    assert ("qtiqnn doctor" if rules else "qtiqnn quantize") in done.stderr


def test_one_description_serves_the_laptop_and_the_board(board, tmp_path):
    (tmp_path / "net.modelinfo").write_text(
        "[qtiqnn]\nmodel-cpu=means.onnx\nmodel-htp=doubled.onnx\n"
    )
    settings = 'model=net.modelinfo backend-config={\\"graphs\\":{\\"O\\":3}}'
    assert board(settings=settings)[0] == [[510, 0, 0]] * FRAMES
    assert board("fail backend_create code=4000", settings)[0] == [RED] * FRAMES


@pytest.mark.parametrize("rules", ["restart after=4 times=2", "refuse custom ion async signals"])
def test_no_frame_is_lost(board, rules):
    assert board(rules)[0] == [RED] * FRAMES


def test_a_hang_costs_one_frames_tensors(board):
    results, _ = board("hang after=3 times=1", "model=means.onnx deadline-ms=1500 max-requests=1")
    assert results == [RED] * 3 + [None] + [RED] * (FRAMES - 4)


def test_an_npu_that_does_not_come_back_ends_the_stream(board):
    done = board("restart fatal after=3", check=False)
    assert done.returncode != 0
    assert "did not come back" in done.stderr


def test_a_custom_operator_reaches_the_backends_package(board, build, tmp_path):
    node = helper.make_node("Threshold", ["image"], ["y"], domain="com.example", level=100.0)
    save(tmp_path / "mask.onnx", [node], [tensor("image", [1, 1, 1, 3])], [tensor("y", None)])
    package = f"{build}/examples/libthreshold.so:example_ops"
    settings = f"model=mask.onnx op-packages={package}:import,{package}:CPU"
    results, calls = board(settings=settings)
    assert results == board(settings=f"{settings} backend=cpu")[0]
    assert len(set(results[0])) == 2
    assert calls.count("graph_execute_async") == FRAMES


def test_a_model_library_runs_on_the_cpu_backend(board, build):
    settings = f"backend=cpu model={build}/tests/provider/libtest-model.so"
    results, calls = board(settings=settings)
    # Its scores are r + g + b and r - 2b + 1.
    assert (results, calls) == ([[255, 256]] * FRAMES, [])
