"""The shells' completion and the man page, held against the command's --help."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.conftest import ROOT, skip_unless

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")


@pytest.fixture(scope="module")
def flags(qtiqnn):
    """Those of each subcommand."""
    listing = re.split("(?i)subcommands:", qtiqnn("--help").stdout)[1]
    found = {}
    for name in re.findall(r"^  (\w+)", listing, flags=re.MULTILINE):
        names = re.findall(r"^ {2,10}(-[^ ,]+(?:, *-[^ ,]+)*)", qtiqnn(name, "-h").stdout, re.M)
        found[name] = set(FLAG.findall(" ".join(names)))
    assert {"-o", "--output", "--per-tensor"} <= found["quantize"]
    return found


@pytest.fixture
def press_tab(build, tmp_path):
    """Gives what bash offers at the end of a line, in a folder with a file and a folder."""
    skip_unless(BASH_COMPLETION.is_file(), "needs bash-completion")
    (tmp_path / "my model.onnx").touch()
    (tmp_path / "my folder").mkdir()
    (tmp_path / "data/qtiqnn/pipelines").mkdir(parents=True)
    (tmp_path / "data/qtiqnn/pipelines/gate.pipeline").touch()

    def press(arguments):
        line = f"qtiqnn {arguments}"
        words = re.findall(r"=|[^ =]+", line) + [""] * line.endswith(" ")
        script = f"""
            source {BASH_COMPLETION}
            source {shlex.quote(str(ROOT / "tools/completion/qtiqnn.bash"))}
            COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
            COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
            _qtiqnn qtiqnn
            printf '%s\\n' "${{COMPREPLY[@]}}"
        """
        path = f"{build / 'tools'}:{os.environ['PATH']}"
        homes = {"XDG_CACHE_HOME": str(tmp_path / "none"), "XDG_DATA_HOME": str(tmp_path / "data")}
        environment = os.environ | {"PATH": path} | homes
        output = subprocess.check_output(
            ["bash", "-c", script], cwd=tmp_path, env=environment, text=True
        )
        return set(output.splitlines()) - {""}

    return press


def test_bash_offers_every_subcommand_and_flag(press_tab, flags):
    assert press_tab("") == set(flags)
    for name, expected in flags.items():
        assert press_tab(f"{name} -") == expected


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("qu", {"quantize"}),
        ("--v", {"--version"}),
        ("fetch timm", {"timm-resnet18", "timm-resnet50"}),
        ("info my", {"my model.onnx", "my folder"}),
        ("info timm", set()),
        ("info --json my", {"my model.onnx", "my folder"}),
        ("bench --precision ", {"full", "fast"}),
        ("bench --precision=fa", {"fast"}),
        ("bench --backend h", {"htp"}),
        ("bench --threads ", set()),
        ("run --output_dir my", {"my folder"}),
        ("compile -o my", {"my model.onnx", "my folder"}),
        ("launch --check ga", {"gate"}),
        ("launch gate ga", set()),
        ("launch gate input=my", {"my model.onnx", "my folder"}),
        ("nonsense -", set()),
    ],
)
def test_bash_offers_what_fits_the_place(press_tab, typed, offered):
    assert press_tab(typed) == offered


def test_the_man_page_has_each_flag_with_its_help(qtiqnn, flags):
    page = (ROOT / "tools/qtiqnn.1").read_text().replace("\\-", "-").replace("\\&", "")
    sections = dict(re.findall(r"(?s)\.SS qtiqnn (\w+)(.*?)(?=\n\.S[SH] )", page))
    stale = "run scripts/man_page.py"
    assert sections.keys() == flags.keys(), stale
    for name, section in sections.items():
        described = {
            flag: meaning
            for tag, meaning in re.findall(r"\.TP\n(.*)\n(.*)", section)
            for flag in re.findall(r"\\fB(-.*?)\\fR", tag)
        }
        lines = qtiqnn("--complete", name, "", "-").stdout.splitlines()[1:]
        helps = dict(line.split("\t") for line in lines)
        assert described == {flag: helps[flag] for flag in flags[name] - {"-h", "--help"}}, stale
