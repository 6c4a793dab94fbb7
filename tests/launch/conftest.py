"""Fixtures for `qtiqnn launch`, which runs in each test's own folder."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest

from tests.conftest import ROOT, plugin_paths
from tests.launch.job_models import save_models
from tests.launch.rtsp_server import RtspServer, camera_pipeline
from tests.servers import PATIENCE, wait_until


class Launched:
    """A command that is running, whose output goes to files."""

    def __init__(self, command, folder, environment):
        self._output, self._errors = folder / "stdout", folder / "stderr"
        with self._output.open("w") as output, self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=errors
            )

    @property
    def stdout(self):
        return self._output.read_text()

    @property
    def stderr(self):
        return self._errors.read_text(errors="replace")

    def records(self, stream=None):
        lines = map(json.loads, self.stdout.split("\n")[:-1])
        return [line for line in lines if stream in (None, line.get("stream"))]

    def wait_for(self, condition, what):
        def is_met():
            has_ended = self.process.poll() is not None
            met = condition()
            assert met or not has_ended, f"it ended before {what}: {self.stderr[-2000:]}"
            return met

        wait_until(is_met, what)

    def wait_for_frames(self, count, stream=None):
        """So many more than there are now."""
        total = len(self.records(stream)) + count
        self.wait_for(lambda: len(self.records(stream)) >= total, f"{count} frames of {stream}")

    def end(self, status=0):
        assert self.process.wait(PATIENCE) == status, self.stderr[-2000:]
        return self

    def interrupt(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.end()


@pytest.fixture(scope="session")
def environment(build, tmp_path_factory):
    """With the project's pipelines as the user's installed ones."""
    data = tmp_path_factory.mktemp("data")
    (data / "qtiqnn").mkdir()
    (data / "qtiqnn/pipelines").symlink_to(ROOT / "pipelines")
    return os.environ | plugin_paths(build) | {"XDG_DATA_HOME": str(data)}


@pytest.fixture
def start(environment, tmp_path):
    """Starts any command, and kills it after the test."""
    started = []

    def run(*command, **variables):
        started.append(Launched(list(map(str, command)), tmp_path, environment | variables))
        return started[-1]

    yield run
    for each in started:
        each.process.kill()
        each.process.wait()


@pytest.fixture
def launch_file(build, start):
    return lambda *arguments, **more: start(build / "tools/qtiqnn", "launch", *arguments, **more)


@pytest.fixture
def launch_text(launch_file, tmp_path):
    """The same for a file with this text."""

    def run(text, *arguments, name="my.pipeline", **more):
        (tmp_path / name).write_text(text)
        return launch_file(name, *arguments, **more)

    return run


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    return save_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="session")
def videos(launch, tmp_path_factory):
    """H.264 in each colour, with sound: ten frames as "red", and a minute as "long-red"."""
    folder = tmp_path_factory.mktemp("videos")
    for color in ("red", "green", "blue"):
        for name, frames in ((color, 10), (f"long-{color}", 1500)):
            launch(
                f"videotestsrc pattern={color} num-buffers={frames} ! "
                "video/x-raw,format=I420,width=128,height=96,framerate=25/1 ! "
                f"x264enc speed-preset=ultrafast ! mp4mux name=mux ! filesink location={name}.mp4 "
                "audiotestsrc num-buffers=10 ! audioconvert ! avenc_aac ! mux.",
                cwd=folder,
            )
    return {path.stem: path for path in folder.iterdir()}


@pytest.fixture
def rtsp_server():
    """Makes servers, which have not started yet."""
    servers = []

    def make(*arguments):
        servers.append(RtspServer(*arguments))
        return servers[-1]

    yield make
    for server in servers:
        server.close()


@pytest.fixture
def camera(rtsp_server):
    def make(color="red", codec="h264", credentials=()):
        return rtsp_server(camera_pipeline(color, codec), credentials)

    return make


@pytest.fixture
def frames_of(launch, tmp_path):
    """Decodes a video with stock elements, to an array of RGB frames."""

    def decode(name, width=128, height=96):
        launch(
            f"filesrc location={name} ! decodebin ! videoconvert ! "
            f"video/x-raw,format=RGB,width={width},height={height} ! filesink location=frames.rgb",
            cwd=tmp_path,
        )
        return np.fromfile(tmp_path / "frames.rgb", np.uint8).reshape(-1, height, width, 3)

    return decode
