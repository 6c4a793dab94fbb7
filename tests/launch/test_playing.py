"""How a pipeline runs and ends."""

import os
import pty
import re
import signal
import subprocess
import time

import pytest

RECORDING = """
videotestsrc is-live=true ! video/x-raw,format=I420,width=128,height=96 ! qtiqnnjson
! x264enc speed-preset=ultrafast ! mp4mux ! filesink location=out.mp4
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_recording_with_every_frame(launch_text, frames_of, number):
    running = launch_text(RECORDING)
    running.wait_for_frames(5)
    running.process.send_signal(number)
    count = len(running.interrupt(number).records())
    assert len(frames_of("out.mp4")) == count
    assert re.search(rf"^{count} frames in [\d.]+ s, [\d.]+ frames/s$", running.stderr, re.M)


def test_a_later_signal_stops_a_pipeline_that_does_not_finish(launch_text):
    running = launch_text("videotestsrc ! qtiqnnjson ! identity sleep-time=600000000 ! fakesink")
    running.wait_for_frames(1)
    running.process.terminate()
    running.wait_for(lambda: "Finishing" in running.stderr, "the first signal")
    time.sleep(1.1)
    running.process.terminate()
    running.end(-signal.SIGTERM)


def test_an_error_elsewhere_still_finishes_the_recording(launch_text, frames_of):
    failing = "videotestsrc is-live=true ! identity name=faulty error-after=30 ! fakesink"
    done = launch_text(RECORDING + failing).end(1)
    assert "qtiqnn: faulty: Failed after iterations as requested." in done.stderr
    assert len(frames_of("out.mp4")) == len(done.records()) > 0


def test_an_error_upstream_of_a_files_recording_finishes_it(launch_text, videos, frames_of):
    text = f"""qtiqnnsrc location={videos["long-red"]} ! identity error-after=21 ! queue
        ! x264enc ! mp4mux ! filesink location=out.mp4"""
    launch_text(text).end(1)
    assert len(frames_of("out.mp4")) == 20


@pytest.mark.parametrize("wrong", ["model=no.onnx", "input=no.mp4", "input=damaged.mp4", None])
def test_an_earlier_recording_is_replaced_only_by_a_new_one(
    launch_file, models, videos, tmp_path, wrong
):
    (tmp_path / "damaged.mp4").write_bytes(videos["red"].read_bytes()[:200])
    (tmp_path / "output.mp4").write_text("precious")
    (tmp_path / "output.mp4").chmod(0o600)
    values = {"model": models["detector"], "input": videos["red"], "output": "mp4"}
    values |= dict([wrong.split("=")] if wrong else [])
    done = launch_file("detection", *(f"{k}={v}" for k, v in values.items())).end(1 if wrong else 0)
    [file] = tmp_path.glob("output*")
    assert (file.read_bytes() == b"precious") == bool(wrong)
    assert file.stat().st_mode & 0o777 == 0o600
    assert not wrong or wrong.split("=")[1] in done.stderr


def test_a_pipeline_that_cannot_start_says_why(launch_file, videos):
    done = launch_file("detection", f"input={videos['red']}", "model=no.onnx", "output=json").end(1)
    assert done.stderr.startswith("qtiqnn: qtiqnn0: ")
    assert "no.onnx" in done.stderr


def test_a_terminal_shows_progress_and_the_rate(build, environment, tmp_path):
    (tmp_path / "my.pipeline").write_text(
        "videotestsrc num-buffers=600 ! video/x-raw,width=16,height=16,framerate=10/1"
        " ! fakesink sync=true"
    )
    ours, theirs = pty.openpty()
    command = [build / "tools/qtiqnn", "launch", tmp_path / "my.pipeline"]
    with subprocess.Popen(command, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        pattern = (
            rb"\r\x1b\[K0:(0[2-9]|[1-5]\d) of 1:00 \((\d+)%\), (\d+) frames, ([\d.]+) frames/s"
        )
        while not (found := re.search(pattern, shown)):
            shown += os.read(ours, 1000)
        process.terminate()
    os.close(ours)
    seconds, percent, frames, rate = map(float, found.groups())
    assert percent == pytest.approx(seconds / 60 * 100, abs=2)
    assert 0 < frames <= 10 * (seconds + 1) + 2
    assert rate > 0
