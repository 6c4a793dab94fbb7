"""Each job, source and output of pipelines/, for a PC and for the board."""

import itertools
import re
import shutil
import struct
import subprocess

import numpy as np
import pytest

from tests.conftest import ROOT
from tests.docs.pages import text_of
from tests.launch.job_models import BOX
from tests.mqtt_broker import Authority, Broker
from tests.servers import program

JOBS = {
    "detection": {"model": "detector"},
    "classification": {"model": "classifier"},
    "pose": {"model": "poser"},
    "segmentation": {"model": "segmenter"},
    "cascade": {"model": "detector", "second-model": "classifier"},
    "blur": {"model": "detector"},
}
SOURCES = ["file", "camera", "usb", "rtsp"]
OUTPUTS = ["screen", "mp4", "rtsp", "json"]
# These play in real time, and are looked at meanwhile.
WATCHED = ["screen", "rtsp"]
BOARD_ELEMENTS = {
    *("qtiqmmfsrc", "qtivtransform", "qtivcomposer", "qtirtspbin"),
    *("v4l2h264dec", "v4l2h265dec", "v4l2h264enc"),
}

# Only what needs hardware is swapped. Caps, queues and all else stay as they are shipped.
TEST_CAMERA = "videotestsrc is-live=true pattern=red"
STOCK_ELEMENTS = {
    r"v4l2src device=\S+ io-mode=dmabuf\n@if usb-format=mjpeg": f"{TEST_CAMERA}\n"
    "@if usb-format=mjpeg\n! jpegenc",
    r"v4l2src device=\S+ !": f"{TEST_CAMERA} ! video/x-raw,width=128,height=96 !",
    r"v4l2src device=\S+\n": f"{TEST_CAMERA} ! jpegenc\n",
    r"qtiqmmfsrc camera=\S+": TEST_CAMERA,
    r"v4l2\$\{codec\}dec \S+ \S+": "avdec_${codec} ! videoconvert",
    r"decoder-properties=\S+": r"\g<0> ! videoconvert",
    r"v4l2h264enc \S+ \S+\s+\S+": "x264enc tune=zerolatency",
    r"qtivtransform": "videoconvert",
    r"waylandsink fullscreen=true": "videoconvert ! ximagesink",
    r"qtirtspbin .*": "rtspclientsink location=rtsp://${address}:${port}${path} protocols=tcp",
    r"qtivcomposer": "compositor background=black",
    r"(\S+::)position=<(\S+),(\S+)>": r"\1xpos=\2 \1ypos=\3",
    r"(\S+::)dimensions=<(\S+),(\S+)>": r"\1width=\2 \1height=\3",
}


@pytest.fixture(scope="session")
def swapped(tmp_path_factory):
    """A copy of pipelines/ with stock elements for cameras, and for the board's hardware."""
    folder = shutil.copytree(ROOT / "pipelines", tmp_path_factory.mktemp("swapped") / "pipelines")
    for pattern, replacement in STOCK_ELEMENTS.items():
        parts = [path for path in folder.rglob("*.part") if re.search(pattern, path.read_text())]
        assert parts, pattern
        for path in parts:
            path.write_text(re.sub(pattern, replacement, path.read_text()))
    return folder


class Screen:
    """An X server whose pixels are a file."""

    def __init__(self, folder):
        self._file = folder / "Xvfb_screen0"
        options = "-displayfd 1 -nolisten tcp -noreset -screen 0 256x192x24 -fbdir"
        self.process = subprocess.Popen(
            [program("Xvfb"), *options.split(), folder], stdout=subprocess.PIPE, text=True
        )
        self.name = f":{self.process.stdout.readline().strip()}"

    def picture(self):
        return np.fromfile(self._file, np.uint8)[-256 * 192 * 4 :].reshape(192, 256, 4)[..., 2::-1]


@pytest.fixture
def run_job(launch_file, swapped, rtsp_server, frames_of, tmp_path):
    """Runs a job until its output has `size` pixels of video. Gives the records and a frame."""

    def run(job, platform, output, values, size=(128, 96), is_live=True):
        width, height = size
        values = [swapped / f"{job}.pipeline", f"platform={platform}", f"output={output}", *values]
        values.append("json=-")
        picture = None

        def finish(running):
            if not is_live and output not in WATCHED:
                return running.end()
            running.wait_for_frames(20)
            return running.interrupt()

        if output == "screen":
            screen = Screen(tmp_path)
            with screen.process:
                try:
                    # Those of the machine that runs the test must not be drawn on.
                    others = "kmssink:0,dfbvideosink:0,waylandsink:0,glimagesink:0,fbdevsink:0"
                    running = launch_file(
                        *values, DISPLAY=screen.name, GST_PLUGIN_FEATURE_RANK=others
                    )

                    def is_shown():
                        nonlocal picture
                        picture = screen.picture()[:height, :width]
                        return picture[-1].any()

                    running.wait_for(is_shown, "a picture on the screen")
                    finish(running)
                finally:
                    screen.process.terminate()
        elif output == "rtsp":
            got = tmp_path / "got.rgb"
            server = rtsp_server(
                "rtph264depay name=depay0 ! avdec_h264 ! videoconvert ! video/x-raw,format=RGB ! "
                f"filesink location={got} buffer-mode=unbuffered"
            ).start()
            where = ["address=127.0.0.1", f"port={server.port}"]
            running = launch_file(
                *values, *([f"output-url={server.url()}"] if platform == "pc" else where)
            )
            count = width * height * 3
            running.wait_for(lambda: got.exists() and got.stat().st_size >= count, "a frame")
            finish(running)
            # The first, since an interrupt ends a grid's streams one by one.
            picture = np.fromfile(got, np.uint8, count).reshape(height, width, 3)
        else:
            running = finish(launch_file(*values))
            if output == "mp4":
                picture = frames_of("output.mp4", width, height)[-1]
        return running.records(), picture

    return run


def check_results(job, record):
    width, height = record["width"], record["height"]
    if job == "classification":
        assert record["classifications"][0]["label"] == "red"
    elif job == "segmentation":
        assert [(each["label"], each["mask"]["runs"]) for each in record["segments"]] == [
            ("red", [0, 1024])
        ]
    elif job == "pose":
        nose = record["objects"][0]["keypoints"][0]
        assert nose == pytest.approx([0.3 * width, 0.1 * height, 0.9], abs=0.1)
    else:
        [found] = record["objects"]
        left, top, right, bottom = np.array(BOX) / 32 * [width, height, width, height]
        assert found["label"] == "red"
        assert found["box"] == pytest.approx([left, top, right - left, bottom - top], abs=0.1)
        assert ("track_id" in found) == (job != "blur")
        if job == "cascade":
            assert found["classifications"][0]["label"] == "red"


# Each job meets each source and each output, and each source each output, on both platforms.
RUNS = [
    (platform, job, source, OUTPUTS[(j + s) % 4])
    for platform in ("pc", "rb3gen2")
    for (j, job), (s, source) in itertools.product(enumerate(JOBS), enumerate(SOURCES))
]


@pytest.mark.parametrize(("platform", "job", "source", "output"), RUNS)
def test_a_job_runs_from_a_source_to_an_output(
    run_job, models, videos, camera, platform, job, source, output
):
    values = [f"source={source}", *(f"{key}={models[name]}" for key, name in JOBS[job].items())]
    if source == "file":
        values.append(f"input={videos['long-red' if output in WATCHED else 'red']}")
    elif source == "rtsp":
        values.append(
            f"input={camera('red', 'h265' if output == 'json' else 'h264').start().url()}"
        )
    elif (platform, source) != ("pc", "camera"):
        values += ["width=128", "height=96"]
    if (platform, source, output) == ("rb3gen2", "usb", "mp4"):
        values.append("usb-format=yuy2")
    if job == "blur":
        values.append("blur=red")

    records, picture = run_job(job, platform, output, values, is_live=source != "file")
    check_results(job, records[-1])
    if picture is not None:
        # The blur of one colour is that colour, and all else draws.
        is_red = (np.abs(picture.astype(int) - [255, 0, 0]) < 48).all(axis=2)
        assert is_red.all() == (job == "blur")
        assert is_red.any() or job == "segmentation"


@pytest.mark.parametrize("platform", ["pc", "rb3gen2"])
@pytest.mark.parametrize("output", OUTPUTS)
def test_eight_streams_in_a_grid(run_job, models, videos, platform, output):
    colors = (["red", "green", "blue"] * 3)[1:]
    names = [f"long-{color}" if output in WATCHED else color for color in colors]
    values = [f"model={models['detector']}", *(f"input={videos[name]}" for name in names)]
    if output != "json":
        values += ["grid-width=192", "grid-height=144", "grid-rate=25"]
    records, picture = run_job("grid", platform, output, values, (192, 144), is_live=False)
    for index, color in enumerate(colors):
        labels = [each["objects"][0]["label"] for each in records if each["stream"] == str(index)]
        assert set(labels) == {color}
        assert len(labels) == 10 or output in WATCHED
        if picture is not None:
            corner = picture[index // 3 * 48 + 45, index % 3 * 64 + 3]
            assert ["red", "green", "blue"][corner.argmax()] == color
    assert picture is None or picture[-3, -3].max() < 32


def test_the_blur_hides_what_is_found_and_no_more(launch_file, launch, models, frames_of, tmp_path):
    launch(
        "videotestsrc num-buffers=3 pattern=checkers-4 ! video/x-raw,width=128,height=96"
        " ! x264enc pass=qual quantizer=5 ! mp4mux ! filesink location=sharp.mp4",
        cwd=tmp_path,
    )
    values = [f"model={models['detector']}", "blur=red,green,blue", "threshold=0.1"]
    launch_file("blur", "input=sharp.mp4", "output=mp4", *values).end()
    red = frames_of("output.mp4")[-1, :, :, 0]
    assert red[30:66, 40:88].std() < red[:12].std() / 4


@pytest.mark.parametrize("job", ["classification", "grid"])
def test_an_odd_sized_phone_video_is_recorded_upright(
    launch_file, launch, models, frames_of, tmp_path, job
):
    # Red on the left and blue on the right, to be turned clockwise.
    frame = np.zeros((97, 129, 4), np.uint8)
    frame[:, :64, 0] = frame[:, 64:, 2] = 255
    np.stack([frame] * 3).tofile(tmp_path / "raw")
    launch(
        "filesrc location=raw ! rawvideoparse format=rgbx width=129 height=97 ! videoconvert"
        " ! jpegenc ! qtmux ! filesink location=phone.mov",
        cwd=tmp_path,
    )
    movie = bytearray((tmp_path / "phone.mov").read_bytes())
    struct.pack_into(">5i", movie, movie.rfind(b"tkhd") + 44, 0, 1 << 16, 0, -(1 << 16), 0)
    (tmp_path / "phone.mov").write_bytes(movie)
    size = ["grid-width=97", "grid-height=129"] if job == "grid" else []
    values = ["input=phone.mov", f"model={models['classifier']}", "draw=false", "output=mp4"]
    launch_file(job, *values, *size).end()
    picture = frames_of("output.mp4", 96, 128)[0]
    assert [picture[y, x].argmax() for y in (20, 108) for x in (20, 76)] == [0, 0, 2, 2]


def test_the_recording_plays_after_a_kill(launch_file, swapped, models, frames_of):
    values = ["source=camera", f"model={models['classifier']}", "output=mp4", "json=-"]
    running = launch_file(swapped / "classification.pipeline", *values)
    running.wait_for_frames(120)
    running.process.kill()
    assert len(frames_of("output.mp4")) > 0


def test_results_reach_a_broker_with_a_private_authority(launch_file, models, videos, tmp_path):
    authority = Authority(tmp_path)
    (tmp_path / "password").write_text("hunter22\n")
    with Broker(tmp_path, {"gate": "hunter22"}, authority.issue("broker")) as broker:
        values = [f"input={videos['red']}", f"model={models['detector']}", "output=json"]
        values += [f"json={broker.url('site', 'gate')}", f"mqtt-ca-file={authority.certificate}"]
        assert "10 of 10 lines did not reach" in launch_file("detection", *values).end().stderr
        launch_file("detection", *values, "mqtt-password-file=password").end()
        assert len(broker.records("site")) == 10


@pytest.mark.parametrize("job", [*JOBS, "grid"])
def test_every_board_pipeline_passes_the_check(launch_file, job):
    sources = [[f"source={source}"] for source in SOURCES] if job != "grid" else [[]]
    for source, output in itertools.product(sources, OUTPUTS):
        done = launch_file(job, "platform=rb3gen2", f"output={output}", *source, "--check").end()
        assert set(re.findall(r"lacks (\w+)", done.stdout)) <= BOARD_ELEMENTS


def test_all_shipped_jobs_are_tested():
    assert {path.stem for path in (ROOT / "pipelines").glob("*.pipeline")} == {*JOBS, "grid"}


def test_draw_sets_every_switch_of_the_overlay():
    switches = set(re.findall(r"`(draw-[a-z-]+)`", text_of("docs/element-reference.md")))
    part = text_of("pipelines/parts/overlay.part")
    assert set(re.findall(r"(\S+)=\$\{draw\}", part)) == switches != set()


def test_systemd_accepts_the_unit_and_its_example_has_no_mistakes(build, launch_file, tmp_path):
    unit = (build / "pipelines/qtiqnn@.service").read_text()
    unit = re.sub(r"(?m)^ExecStart=\S+", f"ExecStart={build}/tools/qtiqnn", unit)
    (tmp_path / "qtiqnn@gate.service").write_text(unit)
    command = [program("systemd-analyze"), "verify", tmp_path / "qtiqnn@gate.service"]
    verified = subprocess.run(command, capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    checked = launch_file(ROOT / "pipelines/systemd/example.pipeline", "--check").end()
    assert "To run it" not in checked.stdout
