"""GStreamer's RTSP server on loopback. It needs PyGObject, so the system's Python runs it.

    serve_rtsp.py PORT PIPELINE [USER PASSWORD]

/live plays a pipeline that ends in a payloader, or records into one that starts with a depayloader.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

port, pipeline, *credentials = sys.argv[1:]
Gst.init(None)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f"( {pipeline} )")
if "depay0" in pipeline:
    factory.set_transport_mode(GstRtspServer.RTSPTransportMode.RECORD)
if credentials:
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    guard = GstRtspServer.RTSPAuth()
    guard.add_basic(GstRtspServer.RTSPAuth.make_basic(*credentials), token)
    server.set_auth(guard)
    role = "viewer,media.factory.access=true,media.factory.construct=true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))
server.get_mount_points().add_factory("/live", factory)
if server.attach(None) == 0:
    sys.exit(f"cannot listen on port {port}")
print("listening", flush=True)
GLib.MainLoop().run()
