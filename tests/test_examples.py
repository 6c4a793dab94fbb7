"""The programs in examples/."""

import os
import signal
import subprocess
import threading

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.conftest import ROOT, SYSTEM_PYTHON, plugin_paths, skip_unless
from tests.expected_objects import DETR_OBJECTS, assert_objects
from tests.small_models import save, tensor

RED = "videotestsrc pattern=red {} ! video/x-raw,format=RGB,width=16,height=16,framerate=25/1"


def detector(folder, label, box):
    """A model that finds that box of its 8x8 input, and scores 0.75 of the brightest value."""
    nodes = [
        helper.make_node("ReduceMax", ["image"], ["most"], keepdims=0),
        helper.make_node("Mul", ["most", "gain"], ["score"]),
        helper.make_node("Add", ["score", "box"], ["found"]),
    ]
    constants = {"gain": np.float32([[[0, 0, 0, 0, 0.75]]]), "box": np.float32([*box, 0])}
    (folder / f"{label}.modelinfo").write_text(f"[qtiqnn]\ndecoder=boxes\nlabels={label}\n")
    ends = [tensor("image", [1, 3, 8, 8])], [tensor("found", [1, 1, 5])]
    return save(folder / f"{label}.onnx", nodes, *ends, constants)


@pytest.fixture
def with_plugin(build):
    return {"env": os.environ | plugin_paths(build), "text": True}


@pytest.fixture
def read_results():
    probe = [SYSTEM_PYTHON, "-c", "import gi; gi.require_version('Gst', '1.0')"]
    skip_unless(subprocess.run(probe).returncode == 0, "needs PyGObject and GStreamer's typelib")
    return [SYSTEM_PYTHON, ROOT / "examples/read_results.py"]


def test_camera_reads_objects_and_tensors_and_changes_its_model(build, with_plugin, tmp_path):
    cat, dog = detector(tmp_path, "cat", [2, 2, 6, 4]), detector(tmp_path, "dog", [4, 0, 8, 8])
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [build / "examples/camera", RED.format("is-live=true"), cat]
    with subprocess.Popen(command, bufsize=1, **pipes, **with_plugin) as camera:
        watchdog = threading.Timer(120, camera.kill)
        watchdog.start()
        try:

            def next_frame():
                assert camera.stdout.readline().startswith("frame ")
                return camera.stdout.readline() + camera.stdout.readline()

            assert next_frame() == (
                "  object cat 0.75 at 0.250 0.250 0.500 0.250\n  tensor found of 20 bytes, from 2\n"
            )
            print(tmp_path / "missing.onnx", file=camera.stdin)
            assert "missing.onnx" in camera.stderr.readline()
            print(dog, file=camera.stdin)
            before = "".join(
                iter(lambda: camera.stdout.readline() or pytest.fail("it ended"), f"model {dog}\n")
            )
            assert "dog" not in before
            assert next_frame() == (
                "  object dog 0.75 at 0.500 0.000 0.500 1.000\n  tensor found of 20 bytes, from 4\n"
            )
            camera.send_signal(signal.SIGINT)
            assert "cat" not in camera.stdout.read()
            assert (camera.wait(), camera.stderr.read()) == (0, "")
        finally:
            watchdog.cancel()
            camera.kill()


def test_read_results_prints_each_frames_objects(read_results, with_plugin, tmp_path):
    model = detector(tmp_path, "Kätzchen", [2, 2, 6, 4])
    black = RED.replace("red", "black")
    output, nothing = (
        subprocess.check_output(
            [*read_results, source.format("num-buffers=2"), model], timeout=120, **with_plugin
        )
        for source in (RED, black)
    )
    found = "Kätzchen 0.75 at 0.250 0.250 0.500 0.250"
    assert output.splitlines() == [f"0.000 s: {found}", f"0.040 s: {found}"]
    assert nothing == ""


@pytest.mark.parametrize("source", ["videotestsrc", "nosuchsrc"])
def test_the_applications_say_why_they_cannot_play(build, read_results, with_plugin, source):
    for program in ([build / "examples/camera"], read_results):
        command = [*program, source, "missing.onnx"]
        done = subprocess.run(command, input="", capture_output=True, timeout=120, **with_plugin)
        assert done.returncode == 1
        assert done.stderr.startswith("error: ")
        assert ("missing.onnx" if source == "videotestsrc" else source) in done.stderr


@pytest.mark.parametrize(
    ("shape", "cause"),
    [([1, 3, 8, 8], "must be uint8 of the shape"), ([1, 8, 8, 3], "cannot set a format")],
)
def test_v4l2_dmabuf_refuses_what_does_not_fit(build, tmp_path, shape, cause):
    """.ci/dmabuf runs it with a camera."""
    ends = [[tensor(name, shape, TensorProto.UINT8)] for name in ("image", "same")]
    model = save(tmp_path / "m.onnx", [helper.make_node("Identity", ["image"], ["same"])], *ends)
    command = [build / "examples/v4l2_dmabuf", model, model, "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and cause in done.stderr


def test_compose_saves_a_graph_and_runs_it_from_the_file(build, qtiqnn, tmp_path):
    path = tmp_path / "scores.qctx"
    output = subprocess.check_output([build / "examples/compose", path], text=True)
    assert output.split() == ["9.5", "12", "0"]
    assert "features" in qtiqnn("info", path).stdout


def test_detect_goes_from_a_frame_to_boxes(build, clip, fetched, tmp_path):
    decode = f"filesrc location={clip.name} ! decodebin ! identity eos-after=2 ! videoconvert"
    sink = ["video/x-raw,format=NV12", "!", "filesink", f"location={tmp_path / 'frame'}"]
    subprocess.run(
        ["gst-launch-1.0", "-q", *decode.split(), "!", *sink], cwd=clip.parent, check=True
    )
    arguments = [fetched("detr-resnet-50"), tmp_path / "frame", "768", "576"]
    output = subprocess.check_output([build / "examples/detect", *arguments], text=True)
    objects = [
        {"score": float(score), "box": [float(each) for each in box], "label": label}
        for score, *box, label in (line.split(maxsplit=5) for line in output.splitlines())
    ]
    assert_objects({"objects": objects}, DETR_OBJECTS["vtest"], pixels=3, score=0.04)
