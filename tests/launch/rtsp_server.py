"""Cameras, and a server to publish to, that can be stopped and started again on one port."""

import signal
import subprocess
from pathlib import Path

from tests.conftest import SYSTEM_PYTHON, skip_unless
from tests.servers import HOST, reserve_port

ENCODERS = {
    "h264": "x264enc speed-preset=ultrafast tune=zerolatency key-int-max=5 threads=1 ! rtph264pay",
    "h265": "x265enc speed-preset=ultrafast tune=zerolatency key-int-max=5 log-level=none"
    " option-string=pools=none ! rtph265pay",
}


class RtspServer:
    def __init__(self, pipeline, credentials=()):
        self._holder = reserve_port()
        self.port = self._holder.getsockname()[1]
        self._arguments = [str(self.port), pipeline, *credentials]
        self._process = None

    def url(self, credentials=""):
        return f"rtsp://{credentials + '@' if credentials else ''}{HOST}:{self.port}/live"

    def start(self):
        script = Path(__file__).with_name("serve_rtsp.py")
        self._process = subprocess.Popen(
            [SYSTEM_PYTHON, script, *self._arguments], stdout=subprocess.PIPE
        )
        skip_unless(self._process.stdout.readline(), "needs gst-rtsp-server and PyGObject")
        return self

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._process = None

    def freeze(self):
        """Connections stay open, as when a cable is pulled."""
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def close(self):
        self.stop()
        self._holder.close()


def camera_pipeline(color, codec):
    """Ten frames a second of one colour, and sound, which a reader must leave aside."""
    return (
        "audiotestsrc is-live=true ! audio/x-raw,rate=8000 ! alawenc ! rtppcmapay name=pay0 "
        f"videotestsrc is-live=true pattern={color} ! "
        "video/x-raw,format=I420,width=128,height=96,framerate=10/1 ! "
        f"{ENCODERS[codec]} name=pay1 config-interval=-1"
    )
