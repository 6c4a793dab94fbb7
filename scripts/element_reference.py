#!/usr/bin/env python3
"""Writes docs/element-reference.md from what gst-inspect-1.0 says of the built plugin."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/element-reference.md"

# The page that explains each element, in the order of a pipeline.
GUIDES = {
    "qtiqnn": "elements.md#qtiqnn",
    "qtiqnnpostprocess": "results.md#qtiqnnpostprocess",
    "qtiqnntracker": "tracking.md",
    "qtiqnnjson": "results.md#qtiqnnjson",
    "qtiqnnoverlay": "overlay.md",
    "qtiqnnimage": "results.md#qtiqnnimage",
    "qtiqnnsrc": "pipelines.md#cameras",
}
INHERITED = {"async-handling", "message-forward", "name", "parent", "qos"}
TYPES = {
    "Boolean": "boolean",
    "Boxed": "structure",
    "Double": "double",
    "Enum": "enum",
    "Float": "float",
    "Integer": "int",
    "String": "string",
    "Unsigned Integer": "uint",
    "Unsigned Integer64": "uint64",
}
GREATEST = {str(2**31 - 1), str(2**32 - 1), str(2**64 - 1)}

INTRODUCTION = """\
# Element reference

`scripts/element_reference.py` writes this page from the built plugin. `gst-inspect-1.0 ELEMENT`
gives the same for the one that is installed.

A property marked † may change while playing. The others are read as the element starts.
From GStreamer 1.24, a pad that takes `memory:DMABuf` also takes its formats as `DMA_DRM`.
"""


def inspect(build: Path, *arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        # With no other plugin in sight, an installed release cannot stand in for this one.
        environment = os.environ | {
            "GST_PLUGIN_PATH_1_0": str(build / "gst"),
            "GST_PLUGIN_SYSTEM_PATH_1_0": folder,
            "GST_REGISTRY_1_0": f"{folder}/registry.bin",
            "LC_ALL": "C.UTF-8",
        }
        command = ["gst-inspect-1.0", "--no-colors", *arguments]
        return subprocess.check_output(command, env=environment, encoding="utf-8")


def section(report: str, title: str) -> str:
    """The indented lines under a title, or nothing."""
    found = re.search(rf"^{title}:\n((?:(?: .*)?\n)*)", report + "\n", re.MULTILINE)
    return found[1] if found else ""


def escaped(text: str) -> str:
    return re.sub(r"([\\|<*`\[]|(?<!\w)_)", r"\\\1", text.strip())


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [heading, *rows]]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]]) + "\n"


def pad_rows(report: str) -> list[list[str]]:
    """Pads that take the same share a row."""
    pads: dict[tuple[str, str], list[str]] = {}
    templates = re.split(r"^  \w+ template: '(.*)'", section(report, "Pad Templates"), flags=re.M)
    for name, text in zip(templates[1::2], templates[2::2], strict=True):
        kinds = re.findall(r"^ {6}(\w+/.*)(?:\n +format: (.*))?", text, re.MULTILINE)
        kinds = [(kind, formats) for kind, formats in kinds if formats != "DMA_DRM"]
        caps = ", ".join(f"`{kind}`" for kind, _ in kinds)
        lists = {re.sub(r"\(string\)|[{}]", "", formats).strip() or "any" for _, formats in kinds}
        pads.setdefault((caps, "; ".join(sorted(lists))), []).append(f"`{name}`")
    return [[", ".join(names), *taken] for taken, names in pads.items()]


def choices_in(details: str) -> str:
    """An enumeration's values, with what each means unless that only repeats its name."""
    choices = []
    for nick, meaning in re.findall(r"^ +\(\d+\): (\S+) +- (.*)", details, re.MULTILINE):
        is_plain = meaning.lower() == nick or meaning.startswith("GST_")
        choices.append(f"`{nick}`" if is_plain else f"`{nick}`: {escaped(meaning)}")
    if not choices:
        return ""
    return "<br>" + ("<br>" if any(":" in each for each in choices) else ", ").join(choices)


def property_row(name: str, blurb: str, flags: str, details: str) -> list[str]:
    summary = details.strip().splitlines()[0]
    kind = TYPES[re.split(r'\.| "| pointer', summary)[0]]
    if limits := re.search(r"Range: +(\S+) +- +(\S+)", summary):
        kind += f", from {limits[1]}" if limits[2] in GREATEST else f", {limits[1]} to {limits[2]}"
    default = summary.partition("Default:")[2].split(", ")[-1].strip()
    if "writable" not in flags:
        default = "read-only"
    elif default in {"null", ""}:
        default = ""
    else:
        default = "`" + default.strip('"') + "`"
    mark = " †" if "PLAYING" in flags else ""
    return [f"`{name}`{mark}", kind, default, f"{escaped(blurb)}.{choices_in(details)}"]


def property_rows(report: str) -> list[list[str]]:
    entry = r"^  ([a-z][\w-]*) *: (.*)\n +flags: (.*)\n((?: {3,}.*\n)+)"
    found = re.findall(entry, section(report, "Element Properties"), re.MULTILINE)
    return [property_row(*each) for each in sorted(found) if each[0] not in INHERITED]


def signal_rows(report: str) -> list[list[str]]:
    entry = r'"([\w-]+)" *: *(\w+) user_function *\((.*?)\);'
    rows = []
    for name, result, parameters in re.findall(entry, section(report, "Element Signals"), re.S):
        types = [re.sub(r"\w+$| ", "", each.strip()) for each in parameters.split(",")]
        rows.append([f"`{name}`", f"`{result} ({', '.join(types)})`"])
    return rows


def element_section(build: Path, name: str) -> str:
    report = inspect(build, name)
    description = re.findall(r"^  Description +(.*)", report, re.MULTILINE)[0]
    parts = [
        f"## {name}\n",
        f"{escaped(description)}. See [its guide]({GUIDES[name]}).\n",
        table(["Pad", "Caps", "Formats"], pad_rows(report)),
        table(["Property", "Type", "Default", "Meaning"], property_rows(report)),
    ]
    if signals := signal_rows(report):
        parts.append(table(["Signal", "Callback"], signals))
    return "\n".join(parts)


def reference(build: Path) -> str:
    elements = re.findall(r"^  (\w+): ", inspect(build, "--plugin", "qtiqnn"), re.MULTILINE)
    if sorted(elements) != sorted(GUIDES):
        raise SystemExit(f"The plugin has {', '.join(elements)}. Give each a page in GUIDES.")
    return "\n".join([INTRODUCTION, *(element_section(build, name) for name in GUIDES)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=ROOT / "build")
    PAGE.write_text(reference(parser.parse_args().build.resolve()), encoding="utf-8")
