"""The command on a full disk, with a closed pipe, killed, and out of memory or descriptors."""

import itertools
import os
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest
from onnx import helper

from tests.preloading import preloaded
from tests.small_models import save, tensor, write_raw

CAUSES = {
    "space": ["No space left on device"],
    "descriptors": ["Too many open files"],
    "memory": ["out of memory", "annot allocate"],
}
COMMANDS = {
    "compile": "compile m.onnx -o out/m.qctx",
    "compile for an npu": "compile m.onnx --backend {npu} -o out/m.bin",
    "quantize": "quantize m.onnx --calibration list -o out/q.qctx",
    "run": "run --model m.onnx --input_list list --output_dir out --save_context saved",
    "run on an npu": "run --model m.onnx --backend {npu} --input_list list --output_dir out",
}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Job:
    """A command whose outputs are all there already, with other content."""

    def __init__(self, qtiqnn, build, folder, line):
        self.qtiqnn, self.build, self.folder = qtiqnn, build, folder
        self.words = line.format(npu=build / "provider/libQnnQtiCpu.so").split()
        nodes = [
            helper.make_node("Conv", ["picture", "weights"], ["maps"]),
            helper.make_node("Flatten", ["maps"], ["scores"]),
        ]
        shapes = [tensor("picture", [1, 3, 2, 2])], [tensor("scores", [1, 2])]
        # Only its metadata says how to feed it, and what its classes are.
        facts = {"author": "Ultralytics", "task": "classify", "names": "{0: 'cat', 1: 'dog'}"}
        save(folder / "m.onnx", nodes, *shapes, {"weights": np.ones((2, 3, 2, 2), "f")}, facts)
        write_raw(folder / "x.raw", range(12))
        (folder / "list").write_text("x.raw\nx.raw\n")
        (folder / "out").mkdir()
        qtiqnn(*self.words, cwd=folder)
        self.new = files_in(folder / "out")
        self.old = {path: b"earlier " + path.name.encode() for path in self.new}

    def run(self, fault=None, as_fat=False, **options):
        shutil.rmtree(self.folder / "out")
        for path, content in self.old.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        env = preloaded(self.build, "faults/libfault-injection.so") if fault else {}
        env |= {"QTIQNN_TEST_FAULT": fault} if fault else {}
        env |= {"QTIQNN_TEST_AS_FAT": "1"} if as_fat else {}
        return self.qtiqnn(*self.words, cwd=self.folder, check=False, env=env, **options)

    def check(self, done, causes):
        found = files_in(self.folder / "out")
        for path, earlier in self.old.items():
            assert found[path] == self.new[path] or (found[path] == earlier and done.returncode)
            # The user may have edited these.
            if path.suffix in (".modelinfo", ".labels"):
                assert earlier in (found[path], found.get(path.with_name(path.name + ".old")))
        if done.returncode == -signal.SIGKILL and not causes:
            return
        assert [path for path in found if path not in self.new and path.suffix != ".old"] == []
        if done.returncode:
            assert done.returncode == 1, done.stderr
            assert any(cause in done.stderr.splitlines()[-1] for cause in causes), done.stderr

    def sweep(self, kind, manner="", step=1, **options):
        failures = 0
        for call in itertools.count(step=step):
            done = self.run(f"{kind} {call} {manner}", **options)
            self.check(done, CAUSES.get(kind))
            failures += done.returncode != 0
            if "[fault]" not in done.stderr:
                break
        assert failures > 0


@pytest.fixture(params=COMMANDS)
def job(request, qtiqnn, build, tmp_path):
    return Job(qtiqnn, build, tmp_path, COMMANDS[request.param])


@pytest.mark.parametrize("as_fat", [False, True])
def test_a_disk_that_fills_at_any_point_keeps_every_earlier_file(job, as_fat):
    job.sweep("space", "lasting", as_fat=as_fat)


@pytest.mark.parametrize("as_fat", [False, True])
def test_a_kill_at_any_point_leaves_each_file_old_or_new(job, as_fat):
    job.sweep("kill", as_fat=as_fat)


def test_a_descriptor_that_is_lacking_only_for_a_moment_changes_no_result(job):
    job.sweep("descriptors")


# The others can meet the limit of nlohmann/json that docs/faults.md names.
@pytest.mark.parametrize("job", ["compile", "run"], indirect=True)
def test_memory_that_runs_out_keeps_every_earlier_file(job):
    job.sweep("memory", "lasting", step=151)


def test_a_limit_on_the_size_of_files_is_an_error_and_no_signal(job):
    done = job.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4)))
    assert done.returncode == 1
    job.check(done, ["File too large"])


@pytest.mark.parametrize("words", [["--help"], ["fetch"], ["info", "m.onnx", "--json"]])
@pytest.mark.parametrize("cause", ["No space left on device", "Broken pipe"])
def test_standard_output_that_takes_nothing_is_a_failure(build, tmp_path, words, cause):
    # Long enough to fill the stream's buffer before the end.
    shapes = [tensor("x", [1])], [tensor("y", [1])]
    nodes = [helper.make_node("Neg", ["x"], ["y"])]
    save(tmp_path / "m.onnx", nodes, *shapes, metadata={"note": "long" * 9999})
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, open("/dev/full", "w") as full:
        done = subprocess.run(
            [build / "tools/qtiqnn", *words],
            stdout=pipe if cause == "Broken pipe" else full,
            stderr=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
        )
    assert done.returncode == 1
    assert done.stderr == f"qtiqnn: cannot write to standard output: {cause}\n"
