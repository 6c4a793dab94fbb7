"""Fixtures for the tests that drive the built programs as a user does."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
# PyGObject comes from the system, and so does the Python that it is for.
SYSTEM_PYTHON = os.environ.get("QTIQNN_SYSTEM_PYTHON", "/usr/bin/python3")


def skip_unless(condition, reason):
    """Skips the test, or fails it under QTIQNN_NO_SKIPS, which CI sets."""
    if not condition:
        (pytest.fail if os.environ.get("QTIQNN_NO_SKIPS") else pytest.skip)(reason)


def with_asan_option(option):
    """An environment's setting that counts only in a sanitized build."""
    return {"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{option}"}


def plugin_paths(build):
    """The environment in which GStreamer finds the plugin of a build."""
    registry = build / "tests/launch-registry.bin"
    return {"GST_PLUGIN_PATH": str(build / "gst"), "GST_REGISTRY": str(registry)}


@pytest.fixture(scope="session", autouse=True)
def own_context_cache(tmp_path_factory):
    os.environ["QTIQNN_CACHE_DIR"] = str(tmp_path_factory.mktemp("contexts"))


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("QTIQNN_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def samples():
    folder = os.environ.get("QTIQNN_SAMPLES")
    skip_unless(folder and Path(folder, "onnx").is_dir(), "needs the samples: set QTIQNN_SAMPLES")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def clip():
    path = Path(os.environ.get("QTIQNN_CLIP", ROOT / ".cache/media/vtest.avi"))
    skip_unless(path.is_file(), "needs vtest.avi, which ./run test fetches")
    return path.resolve()


@pytest.fixture(scope="session")
def qtiqnn(build):
    """Runs the command. Unless told `check=False`, a failure fails the test with its message."""

    def run(*arguments, check=True, env=None, **options):
        done = subprocess.run(
            [build / "tools/qtiqnn", *map(str, arguments)],
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
            **options,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def launch(build):
    """Runs a pipeline to its end in `cwd`, and gives the lines that it prints, parsed. Qualcomm's
    libraries are not `quiet` on standard error. With `check=False` it gives the process."""
    program = shlex.split(os.environ.get("QTIQNN_GST_LAUNCH", "gst-launch-1.0"))

    def run(pipeline, cwd=None, env=None, quiet=True, check=True):
        done = subprocess.run(
            [*program, "--quiet", *pipeline.split()],
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | plugin_paths(build) | (env or {}),
            timeout=300,
        )
        if not check:
            return done
        assert done.returncode == 0, done.stderr
        assert not quiet or done.stderr == ""
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def fetched(qtiqnn):
    """Makes sure that a model of the catalogue is in the user's cache, and gives its name."""

    def fetch(name):
        done = qtiqnn("fetch", name, check=False)
        skip_unless(done.returncode == 0, f"needs {name} from the hub: {done.stderr.strip()}")
        return name

    return fetch
