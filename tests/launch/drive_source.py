"""Drives qtiqnnsrc as an application does, and prints what it sees as JSON. It needs PyGObject.

drive_source.py camera|file LOCATION
"""

import json
import os
import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PATIENCE = 120 * Gst.SECOND

Gst.init(None)
pipeline = Gst.parse_launch("qtiqnnsrc name=source ! appsink name=sink sync=false max-buffers=1")
source, sink = pipeline.get_by_name("source"), pipeline.get_by_name("sink")
source.set_property("location", sys.argv[2])


def next_frame():
    return sink.emit("try-pull-sample", PATIENCE)


def open_files():
    return len(os.listdir("/proc/self/fd"))


seen = {"connections": [], "files": []}
if sys.argv[1] == "camera":
    for _ in range(4):
        seen["live"] = pipeline.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.NO_PREROLL
        for connection in (1, 2):
            pipeline.set_state(Gst.State.PLAYING)
            while next_frame() and source.get_property("connections") < connection:
                pass
            pipeline.set_state(Gst.State.PAUSED)
        seen["connections"].append(source.get_property("connections"))
        pipeline.set_state(Gst.State.NULL)
        seen["files"].append(open_files())
else:
    seen["stamps"] = []
    for second in (30, 7):
        pipeline.set_state(Gst.State.PAUSED)
        pipeline.get_state(PATIENCE)
        flags = Gst.SeekFlags.FLUSH | Gst.SeekFlags.ACCURATE
        assert pipeline.seek_simple(Gst.Format.TIME, flags, second * Gst.SECOND)
        pipeline.get_state(PATIENCE)
        frame = sink.emit("try-pull-preroll", PATIENCE)
        seen["stamps"].append(frame.get_buffer().pts / Gst.SECOND)
        seen["duration"] = pipeline.query_duration(Gst.Format.TIME)[1] / Gst.SECOND
        pipeline.set_state(Gst.State.READY)
    pipeline.set_state(Gst.State.NULL)
print(json.dumps(seen))
