#!/usr/bin/env python3
"""Rewrites the subcommands of tools/qtiqnn.1 from what the command in build/ says in its --help."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "tools/qtiqnn.1"
START = '.\\" scripts/man_page.py writes this section from --help.\n'
END = ".SH ENVIRONMENT\n"


def help_of(*subcommand: str) -> str:
    return subprocess.check_output([ROOT / "build/tools/qtiqnn", *subcommand, "--help"], text=True)


def entries(text: str, *headings: str) -> Iterator[tuple[str, str]]:
    """Each term under these headings, with its help, which CLI11 puts in column 30."""
    for heading in headings:
        section = text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
        for entry in re.findall(r"^  (\S.*(?:\n {30}.*)*)", section, flags=re.MULTILINE):
            term, wrapped, meaning = entry.partition("\n")
            if not wrapped:
                term, meaning = entry[:28], entry[28:]
            yield term.strip(), " ".join(meaning.split())


def roff(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-")
    return "\\&" + escaped if escaped.startswith((".", "'")) else escaped


def tagged_paragraph(term: str, meaning: str) -> list[str]:
    names, _, value = re.sub(r"\{false\}| (Excludes|Needs):.*", "", term).partition(" ")
    note = " (required)" if "REQUIRED" in value else ""
    value = value.replace("REQUIRED", "").strip()
    tag = ", ".join(f"\\fB{roff(name)}\\fR" for name in names.split(","))
    return [".TP", tag + (f" \\fI{roff(value)}\\fR" if value else "") + note, roff(meaning)]


def subcommands() -> Iterator[str]:
    for name, summary in entries(help_of(), "Subcommands"):
        text = help_of(name)
        usage = text.partition("Usage: ")[2].partition("\n")[0]
        yield from [f".SS {roff(usage)}", roff(summary) + "."]
        for term, meaning in entries(text, "Positionals", "Options"):
            if term != "-h,--help":
                yield from tagged_paragraph(term, meaning)


def main() -> None:
    head, _, rest = PAGE.read_text().partition(START)
    body = "".join(line + "\n" for line in subcommands())
    PAGE.write_text(head + START + body + END + rest.partition(END)[2])


if __name__ == "__main__":
    main()
