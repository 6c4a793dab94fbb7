"""qtiqnnjson against a real broker. What needs none is in json_test.cpp."""

import os
import re
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from tests.conftest import plugin_paths
from tests.mqtt_broker import Authority, Broker
from tests.servers import HOST, PATIENCE, reserve_port, wait_until

USER, PASSWORD = "cam7Qx", "s3cr:t/@%K9 é"
IN_URL = f"{USER}:{quote(PASSWORD, safe='')}"
# With this in each, the queue holds 104 lines.
LONG = "stream=" + "x" * 10_000


class Camera:
    """gst-launch with a qtiqnnjson, and a frame whenever the test says so."""

    def __init__(self, build, folder, properties, env, live):
        self._passed, self._output = folder / "passed.jsonl", folder / "output"
        source = "fdsrc ! rawvideoparse format=gray8 width=4 height=4"
        if live:
            source = "videotestsrc is-live=true ! video/x-raw,width=4,height=4,framerate=500/1"
        after = ["!", "qtiqnnjson", f"location={self._passed}", "!", "fakesink"]
        pipeline = [*source.split(), "!", "qtiqnnjson", *map(str, properties), *after]
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                ["gst-launch-1.0", "--verbose", "--messages", "--eos-on-shutdown", *pipeline],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=os.environ | plugin_paths(build) | {"LC_ALL": "C.UTF-8"} | env,
                bufsize=0,
            )

    def output(self):
        return self._output.read_text(errors="replace")

    def frames(self):
        """How many have left the element."""
        assert not self.process.poll(), self.output()
        return self._passed.read_bytes().count(b"\n") if self._passed.exists() else 0

    def feed(self, count):
        total = self.frames() + count
        self.process.stdin.write(bytes(16 * count))
        wait_until(lambda: self.frames() == total, "the video to pass")

    def feed_until(self, condition):
        wait_until(lambda: self.feed(1) or condition(), condition)

    def warnings(self):
        return re.findall(r"^WARNING: from element \S+ (.*)", self.output(), re.MULTILINE)

    def warned(self, text):
        return any(text in warning for warning in self.warnings())

    def finish(self):
        """Ends the stream, and gives dropped-lines."""
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0, self.output()
        return int([0, *re.findall(r"dropped-lines = (\d+)", self.output())][-1])


@pytest.fixture
def stack():
    with ExitStack() as exits:
        yield exits


@pytest.fixture
def serve(stack, tmp_path):
    return lambda **options: stack.enter_context(Broker(tmp_path, **options))


@pytest.fixture
def camera(build, stack, tmp_path_factory):
    def start(url, *properties, env=None, live=False):
        folder = tmp_path_factory.mktemp("camera")
        started = Camera(build, folder, [f"location={url}", *properties], env or {}, live)
        stack.enter_context(started.process)
        stack.callback(started.process.kill)
        return started

    return start


def numbers(broker):
    return [record["frame"] for record in broker.records()]


def assert_delivers(video, broker, count=3):
    video.feed(count)
    wait_until(lambda: len(numbers(broker)) >= count, "the lines to arrive")
    assert video.finish() == 0
    assert video.warnings() == []
    assert numbers(broker) == list(range(count))


def assert_shut_out(video, broker, cause):
    video.feed_until(lambda: video.warned(cause))
    assert video.finish() == video.frames()
    assert broker.messages() == []


@pytest.mark.parametrize("qos", [0, 1, 2])
def test_each_line_is_one_message(serve, camera, qos):
    broker = serve()
    video = camera(broker.url("site/a%20b/é"), f"mqtt-qos={qos}", "mqtt-client-id=north")
    assert_delivers(video, broker, count=300)
    assert {message[:2] for message in broker.messages()} == {("site/a b/é", qos)}
    assert " as north " in broker.log()
    wait_until(lambda: "Client north disconnected." in broker.log(), "a clean goodbye")


def test_many_streams_connect_at_once_and_their_ends_wait_for_their_lines(serve, launch, tmp_path):
    authority = Authority(tmp_path)
    broker = serve(tls=authority.issue("broker"))
    chain = "videotestsrc num-buffers=100 ! video/x-raw,width=4,height=4 ! qtiqnnjson"
    chain += f" location={broker.url('t')} mqtt-ca-file={authority.certificate}"
    launch(" ".join(f"{chain} stream={name} ! fakesink" for name in "abcdefgh"))
    records = broker.records("t")
    for name in "abcdefgh":
        assert [each["frame"] for each in records if each["stream"] == name] == list(range(100))


@pytest.mark.parametrize("source", ["location", "file", "environment"])
def test_credentials_let_it_in_and_show_nowhere(serve, camera, tmp_path, source):
    broker = serve(users={USER: PASSWORD})
    (tmp_path / "password").write_text(f"\ufeff{PASSWORD}\r\n")
    env = {"GST_DEBUG": "*:9", "GST_DEBUG_DUMP_DOT_DIR": tmp_path, "QTIQNN_MQTT_PASSWORD": "old"}
    if source == "location":
        video = camera(broker.url("t", IN_URL), env=env)
    elif source == "file":
        video = camera(broker.url("t", USER), f"mqtt-password-file={tmp_path}/password", env=env)
    else:
        env |= {"QTIQNN_MQTT_USER": USER, "QTIQNN_MQTT_PASSWORD": PASSWORD}
        video = camera(broker.url("t"), env=env)
    video.feed(1)
    wait_until(lambda: numbers(broker) == [0], "the line to arrive")
    broker.stop()
    video.feed_until(lambda: video.warned(f"{HOST}:{broker.port}/t"))
    assert video.finish() > 0

    graphs = "".join(path.read_text() for path in tmp_path.glob("*.dot"))
    assert f"{HOST}:{broker.port}/t" in graphs
    lines = (video.output() + graphs).splitlines()
    telling = [line for line in lines if "s3cr" in line or (USER in line and source != "file")]
    if source == "location":
        # GStreamer's parser logs the line that it is given, before any element has seen it.
        assert telling and all(re.search(r":(priv_)?gst_parse_\w+:", line) for line in telling)
    else:
        assert telling == []


def test_a_wrong_password_is_one_warning_and_its_file_is_read_again(serve, camera, tmp_path):
    broker = serve(users={USER: PASSWORD})
    (tmp_path / "password").write_text("s3cr-expired")
    video = camera(broker.url("t", USER), f"mqtt-password-file={tmp_path}/password")
    video.feed_until(lambda: broker.log().count("not authorised") >= 3)
    video.feed(1)
    (tmp_path / "renewed").write_text(PASSWORD)
    (tmp_path / "renewed").replace(tmp_path / "password")
    wait_until(lambda: len(numbers(broker)) == video.frames(), "the lines to arrive")
    assert video.finish() == 0
    (warning,) = video.warnings()
    assert f"cannot connect to {broker.url('t', '***')}: it refuses the connection" in warning
    assert "s3cr" not in video.output()


@pytest.mark.parametrize("trust", ["property", "system"])
def test_tls_with_a_client_certificate(serve, camera, tmp_path, trust):
    authority = Authority(tmp_path)
    settings = [f"cafile {authority.certificate}", "require_certificate true"]
    broker = serve(tls=authority.issue("broker"), settings=settings)
    certificate, key = authority.issue("camera")
    properties = [f"mqtt-cert-file={certificate}", f"mqtt-key-file={key}"]
    if trust == "property":
        video = camera(broker.url("t"), *properties, f"mqtt-ca-file={authority.certificate}")
    else:
        video = camera(broker.url("t"), *properties, env={"SSL_CERT_FILE": authority.certificate})
    assert_delivers(video, broker)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("another authority", "certificate verify failed"),
        ("an authority that the system lacks", "certificate verify failed"),
        ("another host", "host name verification failed"),
        ("no client certificate", "cannot connect"),
        ("an encrypted key", "Unable to load client key"),
        ("no TLS at the broker", "cannot connect"),
    ],
)
def test_nothing_is_sent_unless_tls_succeeds(serve, camera, tmp_path, fault, cause):
    authority = Authority(tmp_path)
    tls = authority.issue("broker", "127.0.0.2" if fault == "another host" else HOST)
    trusted = Authority(tmp_path, "other") if fault == "another authority" else authority
    properties = [] if "system" in fault else [f"mqtt-ca-file={trusted.certificate}"]
    settings = []
    if fault == "no client certificate":
        settings = [f"cafile {authority.certificate}", "require_certificate true"]
    if fault == "an encrypted key":
        certificate, key = authority.issue("camera")
        locked = tmp_path / "locked.key"
        encrypt = [
            "openssl",
            "pkey",
            "-aes128",
            "-passout",
            "pass:word",
            "-in",
            key,
            "-out",
            locked,
        ]
        subprocess.run(encrypt, check=True)
        properties += [f"mqtt-cert-file={certificate}", f"mqtt-key-file={locked}"]
    broker = serve(tls=None if "no TLS" in fault else tls, settings=settings)
    assert_shut_out(camera(f"mqtts://{HOST}:{broker.port}/t", *properties), broker, cause)


@pytest.mark.parametrize("qos", [1, 2])
def test_lines_that_the_broker_forbids_are_counted(serve, camera, tmp_path, qos):
    (tmp_path / "acl").write_text("topic write other\nuser reader\ntopic readwrite #\n")
    broker = serve(settings=[f"acl_file {tmp_path}/acl"])
    video = camera(broker.url("t"), f"mqtt-qos={qos}")
    assert_shut_out(video, broker, "refuses results: Not authorized")
    assert len(set(video.warnings())) == len(video.warnings())


def test_lines_too_long_for_the_broker_are_counted(serve, camera):
    broker = serve(settings=["max_packet_size 5000"])
    assert_shut_out(camera(broker.url("t"), LONG), broker, "refuses results")


def test_a_broker_that_comes_late_gets_the_newest_lines(serve, camera):
    broker = serve()
    broker.stop()
    video = camera(broker.url("t"), LONG)
    video.feed_until(lambda: video.warned("Connection refused"))
    video.feed(300)
    broker.start()
    total = video.frames()
    wait_until(lambda: total - 1 in numbers(broker), "the last line")
    assert video.finish() == total - 104
    assert numbers(broker) == list(range(total - 104, total))
    assert len(video.warnings()) == 2 and video.warned("dropped-lines")


@pytest.mark.parametrize("secure", [False, True])
def test_a_restart_of_the_broker_loses_nothing(serve, camera, tmp_path, secure):
    authority = Authority(tmp_path)
    broker = serve(tls=authority.issue("broker") if secure else None)
    video = camera(broker.url("t"), *[f"mqtt-ca-file={authority.certificate}"] * secure)
    for _ in range(2):
        video.feed(50)
        wait_until(lambda: video.frames() - 1 in numbers(broker), "the lines to arrive")
        # Some lines are in flight when it goes.
        broker.freeze()
        video.feed(50)
        broker.stop()
        video.feed(50)
        broker.start()
    wait_until(lambda: 299 in numbers(broker), "the last line")
    assert video.finish() == 0
    assert list(dict.fromkeys(numbers(broker))) == list(range(300))


def test_a_frozen_broker_holds_up_no_frame_and_the_rest_are_counted(serve, camera):
    broker = serve()
    video = camera(broker.url("t"), LONG)
    video.feed(1)
    wait_until(lambda: numbers(broker) == [0], "the first line")
    broker.freeze()
    video.feed(2000)
    broker.thaw()
    wait_until(lambda: 2000 in numbers(broker), "the last line")
    dropped, arrived = video.finish(), numbers(broker)
    assert arrived == sorted(set(arrived))
    assert len(arrived) + dropped == 2001
    # The first, those that were in flight, and a full queue.
    assert 1 + 104 <= len(arrived) <= 1 + 20 + 104


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("trouble", [Broker.stop, Broker.freeze])
def test_a_stream_ends_without_its_broker(serve, camera, trouble, live):
    broker = serve()
    trouble(broker)
    video = camera(broker.url("t"), LONG, live=live)
    if live:
        wait_until(lambda: video.frames() > 300, "the video to pass")
        video.process.send_signal(signal.SIGINT)
    else:
        video.feed(300)
    assert video.finish() == video.frames()


def test_a_stop_does_not_wait_for_tcp(camera, stack):
    # A listener whose backlog is full leaves further attempts unanswered, as a dead link does.
    listener = stack.enter_context(reserve_port())
    listener.listen(0)
    stack.enter_context(socket.create_connection(listener.getsockname()))
    video = camera(f"mqtt://{HOST}:{listener.getsockname()[1]}/t")
    video.feed(3)
    video.process.stdin.close()
    # TCP itself gives up after two minutes.
    video.process.wait(60)
    assert video.finish() == 3


def test_an_older_broker_is_spoken_to_in_its_own_protocol(serve, camera, stack):
    """mosquitto knows both, so a door in front of it turns version 5 away, as MQTT 3.1.1 says."""
    broker = serve()
    door = stack.enter_context(reserve_port())
    door.listen()

    def carry(source, target):
        while data := source.recv(4096):
            target.sendall(data)

    def keep_door():
        while True:
            client = stack.enter_context(door.accept()[0])
            greeting = client.recv(4096)
            if greeting.partition(b"MQTT")[2][0] == 4:
                break
            client.sendall(b"\x20\x02\x00\x01")
        inner = stack.enter_context(socket.create_connection((HOST, broker.port)))
        inner.sendall(greeting)
        threading.Thread(target=carry, args=(inner, client), daemon=True).start()
        carry(client, inner)

    threading.Thread(target=keep_door, daemon=True).start()
    assert_delivers(camera(f"mqtt://{HOST}:{door.getsockname()[1]}/t"), broker)
