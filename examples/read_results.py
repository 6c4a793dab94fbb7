#!/usr/bin/env python3
"""Prints each frame's objects. It needs PyGObject, and no bindings of qtiqnn's own.

    qtiqnn fetch yolox-s
    python3 read_results.py "filesrc location=street.mp4 ! decodebin" yolox-s

On Debian, install python3-gi and gir1.2-gstreamer-1.0.
"""

import sys
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402


def objects_of(buffer: Gst.Buffer) -> list[dict[str, Any]]:
    """Coordinates run from 0 to 1 across the frame."""
    meta = buffer.get_custom_meta("QtiqnnResults")
    if meta is None:
        return []
    _, array = meta.get_structure().get_array("objects")
    structures = (array.get_nth(index) for index in range(array.n_values))
    fields = ("label", "score", "x", "y", "width", "height")
    return [{field: each.get_value(field) for field in fields} for each in structures]


def on_frame(sink: Gst.Element) -> Gst.FlowReturn:
    """Runs on a streaming thread, so whatever is slow here holds up the video."""
    sample = sink.emit("pull-sample")
    if sample is None:
        return Gst.FlowReturn.FLUSHING
    buffer = sample.get_buffer()
    for found in objects_of(buffer):
        text = "{label} {score:.2f} at {x:.3f} {y:.3f} {width:.3f} {height:.3f}".format(**found)
        print(f"{buffer.pts / Gst.SECOND:.3f} s: {text}")
    return Gst.FlowReturn.OK


def play(source: str, model: str) -> None:
    pipeline = Gst.parse_launch(
        f"{source} ! qtiqnn name=network ! qtiqnnpostprocess ! "
        "appsink name=sink sync=false emit-signals=true"
    )
    pipeline.get_by_name("network").set_property("model", model)
    pipeline.get_by_name("sink").connect("new-sample", on_frame)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
        # Python sees Ctrl-C only between two waits.
        while not (message := pipeline.get_bus().timed_pop_filtered(Gst.SECOND // 5, ends)):
            pass
        if message.type == Gst.MessageType.ERROR:
            raise message.parse_error()[0]
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: read_results.py SOURCE MODEL, where SOURCE is the start of a pipeline")
    Gst.init([])
    try:
        play(*sys.argv[1:])
    except GLib.Error as error:
        sys.exit(f"error: {error.message}")
