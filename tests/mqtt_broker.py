"""A real mosquitto on loopback, with a subscriber that misses nothing, even across restarts.

with Broker(tmp_path) as broker:
    launch(f"videotestsrc num-buffers=3 ! qtiqnnjson location={broker.url('gate')} ! fakesink")
    assert len(broker.records("gate")) == 3
"""

import getpass
import json
import os
import signal
import subprocess
import uuid

from tests.servers import HOST, PATIENCE, program, reserve_port, wait_until

READER = ["-h", HOST, "-u", "reader", "-P", "reader", "-q", "2"]


class Authority:
    """A certificate authority of its own, in a folder."""

    def __init__(self, folder, name="authority"):
        self.folder = folder
        self.certificate, self.key = self._make(name)

    def issue(self, name, address=HOST):
        """The paths of a certificate for an IP address, and of its key."""
        signer = ["-CA", self.certificate, "-CAkey", self.key]
        extensions = ["-addext", f"subjectAltName=IP:{address}"]
        return self._make(name, *signer, *extensions, "-addext", "basicConstraints=CA:FALSE")

    def _make(self, name, *options):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        command = [program("openssl"), *request.split(), "-out", certificate, "-keyout", key]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return certificate, key


class Broker:
    """Runs from `with` on. `users` maps names to passwords, and shuts out everyone else. `tls` is
    a certificate and its key. `settings` are further lines of mosquitto.conf, for that listener."""

    def __init__(self, folder, users=None, tls=None, settings=()):
        self._folder = folder / f"broker-{uuid.uuid4().hex[:8]}"
        self._folder.mkdir()
        self._holders = [reserve_port(), reserve_port()]
        self.port, self._reader_port = (holder.getsockname()[1] for holder in self._holders)
        self._scheme = "mqtts" if tls else "mqtt"
        self._process = self._subscriber = None

        passwords = self._folder / "passwords"
        passwords.touch(mode=0o600)
        for name, password in ({"reader": "reader"} | (users or {})).items():
            command = [program("mosquitto_passwd"), "-b", passwords, name, password]
            subprocess.run(command, check=True)
        lines = [
            f"user {getpass.getuser()}",
            f"log_dest file {self._folder}/log",
            f"password_file {passwords}",
            f"allow_anonymous {'false' if users else 'true'}",
            "persistence true",
            f"persistence_location {self._folder}/",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            f"listener {self._reader_port} {HOST}",
            f"listener {self.port} {HOST}",
            *([f"certfile {tls[0]}", f"keyfile {tls[1]}"] if tls else []),
            *settings,
        ]
        (self._folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def __enter__(self):
        try:
            self.start()
            # The broker keeps what comes for this session while its subscriber is away.
            subscribe = [program("mosquitto_sub"), *self._reader(), "-c", "-i", "reader", "-t", "#"]
            subprocess.run([*subscribe, "-E"], check=True, timeout=PATIENCE)
            with (self._folder / "messages").open("w") as output:
                self._subscriber = subprocess.Popen([*subscribe, "-F", "%t\t%q\t%p"], stdout=output)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in filter(None, (self._subscriber, self._process)):
            process.kill()
            process.wait()
        for holder in self._holders:
            holder.close()

    def url(self, topic, credentials=None):
        return (
            f"{self._scheme}://{credentials + '@' if credentials else ''}{HOST}:{self.port}/{topic}"
        )

    def log(self):
        path = self._folder / "log"
        return path.read_text() if path.exists() else ""

    def start(self):
        starts = self.log().count(" running\n")
        self._process = subprocess.Popen(
            [program("mosquitto"), "-c", self._folder / "mosquitto.conf"]
        )

        def running():
            assert self._process.poll() is None, self.log()
            return self.log().count(" running\n") > starts

        wait_until(running, "mosquitto to start")

    def stop(self):
        """What the broker has acknowledged is kept for the subscriber."""
        self._process.terminate()
        self.thaw()
        self._process.wait(PATIENCE)

    def freeze(self):
        """Connections stay open, and new ones are made, but nothing answers."""
        self._process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self._process.pid, os.WSTOPPED)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def messages(self):
        """The topic, QoS and payload of all that the broker, which must be running, took."""
        mark = uuid.uuid4().hex
        publish = [program("mosquitto_pub"), *self._reader(), "-t", "mark", "-m", mark]
        subprocess.run(publish, check=True, timeout=PATIENCE)
        path = self._folder / "messages"
        wait_until(lambda: mark.encode() in path.read_bytes(), "the subscriber to catch up")
        whole = path.read_bytes().partition(mark.encode())[0].decode().split("\n")[:-1]
        fields = (line.split("\t", 2) for line in whole)
        return [(topic, int(qos), payload) for topic, qos, payload in fields if topic != "mark"]

    def records(self, topic=None):
        """The same, parsed, of one topic or of all."""
        return [json.loads(text) for each, _, text in self.messages() if topic in (None, each)]

    def _reader(self):
        return [*READER, "-p", str(self._reader_port)]
