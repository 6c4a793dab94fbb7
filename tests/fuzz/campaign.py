"""Runs the fuzzers for some minutes of CPU time each, and keeps a log of what each has had."""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.fuzz.seeds import LONGEST, write_seeds

TARGETS = (
    *("onnx", "epcontext", "tflite", "safetensors", "qctx", "section"),
    *("description", "labels", "input-list", "pipeline", "settings", "decoder"),
)
KEPT_FINDINGS = Path(__file__).parent / "findings"


def cpu_seconds_of(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def fuzz(fuzzer, target, folder, seconds):
    """Gives the entry for the log. The fuzzer stops at its first finding."""
    corpus, output = folder / "corpus" / target, folder / f"{target}.txt"
    for made in (corpus, folder / "findings"):
        made.mkdir(parents=True, exist_ok=True)
    command = [
        *(fuzzer, f"--target={target}", f"-max_len={LONGEST}", "-print_final_stats=1"),
        # The target has limits of its own, on CPU time and on each allocation.
        *("-timeout=0", "-report_slow_units=100000", "-rss_limit_mb=4096"),
        f"-artifact_prefix={folder}/findings/{target}-",
        *(corpus, folder / "seeds" / target, *KEPT_FINDINGS.glob(target)),
    ]
    with output.open("wb") as file, tempfile.TemporaryDirectory() as scratch:
        options = {"TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"}
        process = subprocess.Popen(command, stderr=file, cwd=scratch, env=os.environ | options)
        try:
            while (ended := os.wait4(process.pid, os.WNOHANG))[0] == 0:
                if cpu_seconds_of(process) >= seconds:
                    os.kill(process.pid, signal.SIGUSR1)
                time.sleep(0.5)
        finally:
            process.kill()
    _, status, usage = ended
    text = output.read_text(errors="replace")

    def last(pattern, otherwise):
        return [otherwise, *re.findall(pattern, text)][-1]

    return {
        "time": time.strftime("%F %T"),
        "target": target,
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "executions": int(last(r"number_of_executed_units: (\d+)", 0)),
        "edges": int(last(r" cov: (\d+)", 0)),
        "finding": last(r"Test unit written to (\S+)", str(output)) if status != 0 else None,
    }


def report(log):
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    print(f"{'Since the last finding':22} CPU seconds  Executions  Edges")
    for target in TARGETS:
        seconds = executions = edges = 0
        for entry in (entry for entry in entries if entry["target"] == target):
            is_clean = entry["finding"] is None
            seconds = seconds + entry["cpu_seconds"] if is_clean else 0
            executions = executions + entry["executions"] if is_clean else 0
            edges = entry["edges"]
        print(f"{target:22} {seconds:11.0f} {executions:11} {edges:6}")


def main():
    parser = argparse.ArgumentParser(prog="./run fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="with 0, it only reports")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}, only {', '.join(TARGETS)}")
    folder, log = arguments.folder, arguments.folder / "log.jsonl"
    # A `kill` must end the fuzzer too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    if not (folder / "seeds/qctx").exists():
        write_seeds(folder / "seeds", arguments.build)
    log.touch()
    is_clean = True
    for target in (arguments.targets or TARGETS) if arguments.minutes > 0 else ():
        print(f"Fuzzing {target}, with its output in {folder}/{target}.txt", file=sys.stderr)
        entry = fuzz(arguments.build / "tests/fuzz/fuzzer", target, folder, 60 * arguments.minutes)
        with log.open("a") as file:
            print(json.dumps(entry), file=file)
        if entry["finding"]:
            print(f"{target} has a finding: {entry['finding']}", file=sys.stderr)
            is_clean = False
    report(log)
    return 0 if is_clean else 1


if __name__ == "__main__":
    sys.exit(main())
