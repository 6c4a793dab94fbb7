"""qtiqnn fetch, against a hub on the loopback interface.

The checksums are built into the command, so a fetch can succeed only with a real model. The
samples have YuNet's.
"""

import contextlib
import json
import os
import pty
import resource
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

FILE = "face_detection_yunet_2023mar.onnx"
URL_PATH = f"/opencv/face_detection_yunet/resolve/main/{FILE}"
SIZE = 232589


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        with contextlib.suppress(ConnectionError):
            self.server.answer(self)

    def send(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def send_half(self):
        self.send(bytes(SIZE // 2), **{"Content-Length": SIZE})

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A server that calls its `answer` for each request. The command is pointed at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.address = f"127.0.0.1:{server.server_port}"
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://{server.address}/")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def yunet(hub, samples):
    content = (samples / "onnx/yunet_s_640_640.onnx").read_bytes()
    hub.answer = lambda request: request.send(content)
    return content


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "qtiqnn/models/yunet"


@pytest.fixture
def start_fetch(build):
    def start(**options):
        command = [build / "tools/qtiqnn", "fetch", "yunet"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)

    return start


def files_under(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def listing(qtiqnn):
    rows = [line.split() for line in qtiqnn("fetch").stdout.splitlines()[1:]]
    return {row[0]: (row[3], row[4]) for row in rows}


def test_the_list_needs_no_network_and_marks_what_is_untested(qtiqnn, hub):
    entries = listing(qtiqnn)
    assert entries["yolox-s"] == ("no", "untested")
    assert entries["detr-resnet-50"] == ("no", "tested")
    assert hub.requests == []


def test_an_unknown_name_lists_the_names(qtiqnn, hub):
    done = qtiqnn("fetch", "../yunet", check=False)
    assert done.returncode == 1
    assert "it has yolox-s, detr-resnet-50" in done.stderr


def test_a_fetched_model_works_by_name_and_by_the_printed_path(qtiqnn, hub, yunet, folder):
    assert "qtiqnn fetch yunet" in qtiqnn("info", "yunet", check=False).stderr
    done = qtiqnn("fetch", "yunet")
    assert (done.stdout, done.stderr, hub.requests) == (f"{folder}\n", "", [URL_PATH])
    assert (folder / FILE).read_bytes() == yunet
    assert listing(qtiqnn)["yunet"][0] == "yes"
    for model in ["yunet", folder]:
        report = json.loads(qtiqnn("info", model, "--json").stdout)
        assert (report["decoder"], report["description"]["channel-order"]) == ("yunet", "bgr")


def test_a_second_fetch_asks_nothing_of_the_hub(qtiqnn, hub, yunet, folder):
    qtiqnn("fetch", "yunet")
    assert qtiqnn("fetch", "yunet").stdout == f"{folder}\n"
    assert len(hub.requests) == 1


def test_a_file_that_was_put_there_is_checked_and_kept(qtiqnn, hub, yunet, folder):
    folder.mkdir(parents=True)
    (folder / FILE).write_bytes(yunet)
    qtiqnn("fetch", "yunet")
    assert (files_under(folder), hub.requests) == ([FILE, "model.modelinfo"], [])


def test_a_damaged_file_is_fetched_again(qtiqnn, yunet, folder):
    qtiqnn("fetch", "yunet")
    os.utime(folder / "model.modelinfo", (0, 0))  # The damage comes later than the fetch.
    (folder / FILE).write_bytes(bytes(SIZE))
    qtiqnn("fetch", "yunet")
    assert (folder / FILE).read_bytes() == yunet


def test_a_redirect_is_followed(qtiqnn, hub, yunet, folder):
    hub.answer = lambda request: (
        request.send(yunet)
        if request.path == "/blob"
        else request.send(b"go", 302, Location="/blob")
    )
    qtiqnn("fetch", "yunet")
    assert (folder / FILE).read_bytes() == yunet


def test_two_at_once_both_succeed(start_fetch, hub, yunet, folder, tmp_path):
    both_asked = threading.Barrier(2, timeout=60)
    hub.answer = lambda request: (both_asked.wait(), request.send(yunet))
    assert [process.wait() for process in [start_fetch(), start_fetch()]] == [0, 0]
    assert files_under(tmp_path) == [FILE, "model.modelinfo"]
    assert (folder / FILE).read_bytes() == yunet


def test_a_terminal_gets_a_progress_bar(start_fetch, hub):
    hub.answer = lambda request: request.send(bytes(SIZE))
    screen, terminal = pty.openpty()
    start_fetch(stderr=terminal).wait()
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:
        while piece := reader.read(4096):
            shown += piece
    assert b"#] 100% of 0.2 MB" in shown


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda request: request.send(b"no", 404), "does not have it (HTTP 404)"),
        (lambda request: request.send(b"no", 403), "refused (HTTP 403)"),
        (lambda request: request.send(b"no", 503), "failed (HTTP 503)"),
        (lambda request: request.send(bytes(SIZE)), "SHA-256"),
        (lambda request: request.send(b"<html>Log in</html>"), "sent 19 bytes"),
        (lambda request: request.send(bytes(SIZE + 1)), f"more than the file's {SIZE} bytes"),
        (lambda request: request.send(b"", 302, Location=URL_PATH), "redirects"),
        (Handler.send_half, str(SIZE - SIZE // 2)),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(qtiqnn, hub, tmp_path, answer, expected):
    hub.answer = answer
    done = qtiqnn(
        "fetch", "yunet", check=False, env={"HF_ENDPOINT": f"http://me:secret@{hub.address}"}
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith(
        f"qtiqnn: cannot fetch yunet from http://{hub.address}{URL_PATH}: "
    )
    assert expected in done.stderr
    assert files_under(tmp_path) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_nothing(start_fetch, hub, tmp_path, number):
    half_sent, stopped = threading.Event(), threading.Event()
    hub.answer = lambda request: (request.send_half(), half_sent.set(), stopped.wait(60))
    process = start_fetch()
    assert half_sent.wait(60)
    process.send_signal(number)
    assert process.wait() == -number
    stopped.set()
    assert files_under(tmp_path) == []


def test_a_disk_that_fills_keeps_what_was_there(qtiqnn, hub, folder, tmp_path):
    hub.answer = lambda request: request.send(bytes(SIZE))
    folder.mkdir(parents=True)
    (folder / FILE).write_text("earlier")
    limit = resource.RLIMIT_FSIZE, (SIZE // 2, SIZE // 2)
    done = qtiqnn("fetch", "yunet", check=False, preexec_fn=lambda: resource.setrlimit(*limit))
    assert done.returncode == 1
    assert done.stderr.endswith(f"cannot write in {folder.parent}: File too large\n")
    assert (files_under(tmp_path), (folder / FILE).read_text()) == ([FILE], "earlier")


def test_a_proxy_is_used(qtiqnn, hub):
    hub.answer = lambda request: request.send(b"", 404)
    qtiqnn("fetch", "yunet", check=False, env={"http_proxy": f"http://{hub.address}"})
    assert hub.requests == [f"http://{hub.address}{URL_PATH}"]


@pytest.mark.parametrize("name", ["detr-resnet-50", "timm-resnet18"])
def test_a_model_from_the_real_hub_has_a_decoder_and_labels(qtiqnn, fetched, name):
    report = json.loads(qtiqnn("info", fetched(name), "--json").stdout)
    assert report["decoder"] == report["description"]["decoder"]
    assert {"person", "tabby"} & set(report["description"]["labels"])
