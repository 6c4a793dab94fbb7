"""The fuzz targets, with no fuzzer: on their seeds, and on all that a fuzzer once found."""

import subprocess

import pytest

from tests.fuzz.campaign import KEPT_FINDINGS, TARGETS
from tests.fuzz.seeds import write_seeds


@pytest.fixture
def replay(build):
    """For each file, whether it came all the way with no error."""

    def run(target, files):
        command = [build / "tests/fuzz/fuzz-replay", target, *files]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, f"{done.stdout.splitlines()[-1:]}\n{done.stderr}"
        return [line.endswith(" completed") for line in done.stdout.splitlines()]

    return run


def test_most_seeds_of_each_target_come_all_the_way_and_no_finding_returns(build, replay, tmp_path):
    write_seeds(tmp_path, build)
    shares = {}
    for target in TARGETS:
        completed = replay(target, sorted((tmp_path / target).iterdir()))
        shares[target] = sum(completed) / len(completed)
        if findings := sorted((KEPT_FINDINGS / target).glob("*")):
            replay(target, findings)
    assert min(shares.values()) > 0.6, shares
