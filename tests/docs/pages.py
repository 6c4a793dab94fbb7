"""Reads the README and the pages of the manual."""

import re
from itertools import pairwise

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*.md")]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


def code_spans(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text)]


def rows_of(text):
    """The cells of each row of each table, without the headings."""
    lines = [*text.splitlines(), ""]
    return [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line, below in pairwise(lines)
        if line.startswith("| ") and not below.startswith("|---")
    ]


def commands_of(block):
    """Each on one line with no comment, but for a here-document."""
    lines = iter(block.replace("\\\n", "").splitlines())
    for line in lines:
        if document := re.search(r"<<'?(\w+)", line):
            yield "\n".join([line, *iter(lines.__next__, document[1]), document[1]])
        elif command := " ".join(re.sub(r"(^|\s)#.*", "", line).split()):
            yield command


def commands_in(page):
    """Those of its shell blocks, in order, and then any that its prose gives with arguments."""
    blocks = [block for language, block in FENCED.findall(text_of(page)) if language == "sh"]
    program = r"(\./run|qtiqnn [a-z]+|gst-[a-z]+-1\.0|meson|ninja|pip|python3|sudo|yolo) \S"
    in_prose = [span for span in code_spans(prose_of(page)) if re.match(program, span)]
    return [command for block in blocks for command in commands_of(block)] + in_prose
