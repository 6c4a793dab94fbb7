"""qtiqnnsrc with real RTSP servers, which come and go."""

import base64
import itertools
import re
import signal
import time
import urllib.parse
from pathlib import Path

import pytest

from tests.conftest import SYSTEM_PYTHON
from tests.launch.job_models import COLORS
from tests.mqtt_broker import Broker

READING = """
@parameter input
@parameter timeout=60000
qtiqnnsrc location=${input} timeout-ms=${timeout} ! qtiqnnjson ! fakesink
"""
PASSWORD = 's3cr@et "w!rd\\'


def labels_in(records):
    return {each["objects"][0]["label"] for each in records}


def test_one_of_four_cameras_and_the_broker_restart_mid_stream(
    launch_file, camera, models, frames_of, tmp_path
):
    colors = [*COLORS, "red"]
    cameras = [camera(*each).start() for each in zip(colors, ["h264", "h265"] * 2, strict=True)]
    with Broker(tmp_path, {"fleet": "hunter22"}) as broker:
        running = launch_file(
            "grid",
            *(f"input={each.url()}" for each in cameras),
            *(f"model={models['detector']}", f"json={broker.url('site', 'fleet:hunter22')}"),
            *("output=mp4", "grid-width=256", "grid-height=192", "grid-rate=10"),
        )

        def published(stream):
            return [each for each in broker.records("site") if each["stream"] == str(stream)]

        def wait_for_more(count, *streams):
            for stream, goal in [(each, len(published(each)) + count) for each in streams]:
                running.wait_for(
                    lambda s=stream, g=goal: len(published(s)) >= g, f"camera {stream}"
                )

        wait_for_more(10, 0, 1, 2, 3)
        cameras[1].stop()
        running.wait_for(lambda: f"no video from {cameras[1].url()}" in running.stderr, "the loss")
        wait_for_more(40, 0, 2, 3)
        broker.stop()
        cameras[1].start()
        running.wait_for(lambda: f"from {cameras[1].url()} is back" in running.stderr, "its return")
        broker.start()
        wait_for_more(30, 0, 1, 2, 3)
        running.interrupt(signal.SIGTERM)
        streams = [published(stream) for stream in range(4)]

    assert "hunter22" not in running.stderr
    for records, color in zip(streams, colors, strict=True):
        # A record in flight when the broker stopped may come twice, but none is lost.
        by_number = {each["frame"]: each["pts"] for each in records}
        assert sorted(by_number) == list(range(len(by_number)))
        assert list(by_number.values()) == sorted(set(by_number.values()))
        assert labels_in(records) == {color}
    assert max(b["pts"] - a["pts"] for a, b in itertools.pairwise(streams[1])) > 3e9

    # The green camera's tile goes black meanwhile, and the blue one's never does.
    def lit_spans(pixels):
        return [lit for lit, _ in itertools.groupby(pixels > 128)]

    frames = frames_of("output.mp4", 256, 192)
    assert "".join("-+"[int(lit)] for lit in lit_spans(frames[:, 90, 250, 1])).strip("-") == "+-+"
    assert lit_spans(frames[:, 186, 6, 2]).count(True) == 1


def test_a_camera_that_is_away_at_the_start_holds_up_no_other(
    launch_file, camera, models, videos, frames_of
):
    late, never, running_one = camera("green"), camera(), camera("blue").start()
    inputs = [late.url(), never.url(), running_one.url(), videos["red"]]
    running = launch_file(
        "grid",
        *(f"input={each}" for each in inputs),
        *(
            f"model={models['detector']}",
            "json=-",
            "output=mp4",
            "grid-width=256",
            "grid-height=192",
        ),
    )
    running.wait_for_frames(20, "2")
    late.start()
    running.wait_for_frames(20, "0")
    running.interrupt()
    assert running.stderr.count(f"no video from {never.url()}") == 1
    assert len(running.records("3")) == 10
    frames = frames_of("output.mp4", 256, 192)
    assert (frames[:, 90, 6, 1] > 128).any()
    assert (frames[:, 90, 250] < 16).all()


def test_a_camera_that_falls_silent_is_connected_to_again(launch_text, camera):
    server = camera().start()
    running = launch_text(READING, f"input={server.url()}", "timeout=3000")
    running.wait_for_frames(3)
    server.freeze()
    running.wait_for(lambda: "no frame has come for 3000 ms" in running.stderr, "the timeout")
    server.thaw()
    running.wait_for_frames(3)
    running.interrupt()


def test_timestamps_go_on_with_the_clock_after_a_restart(launch_text, camera):
    server = camera().start()
    running = launch_text(READING, f"input={server.url()}")
    running.wait_for_frames(3)
    server.stop()
    running.wait_for(lambda: "no video from" in running.stderr, "the loss")
    before = len(running.records())
    time.sleep(2)
    server.start()
    running.wait_for_frames(3)
    stamps = [each["pts"] for each in running.interrupt().records()]
    assert stamps[before] - stamps[before - 1] > 2e9


@pytest.mark.parametrize("typed", [PASSWORD, urllib.parse.quote(PASSWORD, safe="")])
def test_a_password_opens_the_camera_and_reaches_no_log(launch_text, camera, typed):
    server = camera(credentials=("admin", PASSWORD)).start()
    running = launch_text(READING, f"input={server.url('admin:' + typed)}", GST_DEBUG="5,rtsp*:7")
    running.wait_for_frames(1)
    server.stop()
    running.wait_for(lambda: "warning: qtiqnnsrc0: no video" in running.stderr, "the loss")
    log = running.interrupt().stderr
    assert f"no video from {server.url('***')}" in log
    assert re.search(r"GST_PIPELINE.*admin:\*\*\*@", log)
    basic = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
    for secret in ("s3cr", "w!rd", "w%21rd", basic):
        assert [line for line in log.splitlines() if secret in line][:3] == []


def test_a_wrong_password_is_called_that(start, camera, tmp_path):
    server = camera(credentials=("admin", "right")).start()
    source = f"location={server.url('admin:wr0ng')}?user=me&pass=t0ken"
    running = start(
        *("gst-launch-1.0", "-e", "-v", "qtiqnnsrc", source, "!", "fakesink"),
        GST_DEBUG_DUMP_DOT_DIR=str(tmp_path),
    )
    running.wait_for(lambda: "Unauthorized" in running.stdout + running.stderr, "the refusal")
    running.interrupt()
    graphs = "".join(path.read_text() for path in tmp_path.glob("*.dot"))
    assert "://***@" in graphs
    for secret in ("wr0ng", "t0ken"):
        assert secret not in running.stdout + running.stderr + graphs


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("admin:hunter22@camera/live", "there is no file admin:***@camera/live"),
        ("rtsp:/admin:hunter22@camera/live", "there is no file rtsp:/admin:***@camera/live"),
        ("rtsp://admin:12/hunter22@camera", "a / in a user or password must be written %2F"),
        ("rstp://admin:hunter22@camera", "rstp://***@camera is neither a file nor"),
    ],
)
def test_a_mistyped_address_keeps_its_password(launch_text, location, message):
    assert message in launch_text(READING, f"input={location}").end(1).stderr


def test_help_hides_a_password_and_print_warns_of_it(launch_text):
    address = "input=rtsp://admin:hunter22@camera/live"
    assert "input=rtsp://admin:***@camera/live" in launch_text(READING, address, "-h").end().stdout
    printed = launch_text(READING, address, "--print").end()
    assert "hunter22" in printed.stdout
    assert printed.stderr == "warning: that line holds a password\n"


def test_downstream_can_end_a_camera_or_refuse_it(launch_text, camera):
    source = f"qtiqnnsrc location={camera().start().url()}"
    assert (
        len(launch_text(f"{source} ! identity eos-after=4 ! qtiqnnjson ! fakesink").end().records())
        >= 3
    )
    refused = launch_text(f"{source} ! video/x-raw,width=8 ! fakesink")
    refused.wait_for(lambda: "not-negotiated" in refused.stderr, "the warning")
    refused.interrupt()


def test_a_file_ends_and_its_decoder_gets_the_properties_that_it_has(start, videos):
    source = ["qtiqnnsrc", f"location={videos['red'].as_uri()}"]
    source.append("decoder-properties=properties,max-threads=3,capture-io-mode=dmabuf")
    done = start("gst-launch-1.0", "-v", *source, "!", "qtiqnnjson", "!", "fakesink").end()
    assert done.stdout.count('{"frame":') == 10
    assert "avdec_h264-0: max-threads = 3" in done.stdout
    assert done.stderr == ""


def drive(start, *arguments):
    done = start(SYSTEM_PYTHON, Path(__file__).with_name("drive_source.py"), *arguments).end()
    assert done.stderr == ""
    return done.records()[0]


def test_an_application_pauses_and_restarts_a_camera(start, camera):
    seen = drive(start, "camera", camera().start().url())
    assert seen["live"]
    assert seen["connections"] == [2] * 4
    assert seen["files"][-1] == seen["files"][0]


def test_an_application_seeks_in_a_file_and_restarts_it(start, videos):
    seen = drive(start, "file", videos["long-red"])
    assert (seen["stamps"], seen["duration"]) == ([30, 7], 60)


def test_a_slow_downstream_is_not_taken_for_a_silent_camera(launch_text, camera):
    source = f"qtiqnnsrc location={camera().start().url()} timeout-ms=4000"
    running = launch_text(f"{source} ! qtiqnnjson ! identity sleep-time=5000000 ! fakesink")
    running.wait_for_frames(1)
    before = running.stderr.count("no video")
    running.wait_for_frames(1)
    assert running.stderr.count("no video") == before


def test_a_camera_that_never_came_ends_at_once_and_costs_no_file(
    launch_file, camera, models, tmp_path
):
    (tmp_path / "output.mp4").write_text("precious")
    values = [f"model={models['detector']}", f"input={camera().url()}", "output=mp4"]
    running = launch_file("detection", *values)
    running.wait_for(lambda: "no video from" in running.stderr, "the warning")
    running.interrupt()
    assert [path.read_text() for path in tmp_path.glob("output*")] == ["precious"]
