"""Includes point one way: as the table of folders in docs/architecture.md says."""

import re

from tests.conftest import ROOT
from tests.docs.pages import code_spans, rows_of, text_of

OPEN_TO_ALL = {"runtime/include/", "runtime/base/"}
KNOW_GSTREAMER = ("gst/", "tools/")


def table():
    """For each folder, from the lowest up, the folders and single headers that it may include."""
    section = text_of("docs/architecture.md").split("## Folders")[1].split("\n## ")[0]
    return {
        folder: set(code_spans(allowed))
        for folders, _, allowed in rows_of(section)
        for folder in code_spans(folders)
    }


def folder_of(path, folders):
    return max((folder for folder in folders if path.startswith(folder)), key=len, default=None)


def includes(folders):
    """Each source file of the product, with each header that it names."""
    for top in {folder.split("/")[0] for folder in folders}:
        for path in (ROOT / top).rglob("*"):
            if path.suffix in {".c", ".cpp", ".h"}:
                for header in re.findall(r"^# *include (\S+)", path.read_text(), re.MULTILINE):
                    yield str(path.relative_to(ROOT)), header


def test_a_folder_may_include_only_folders_that_come_before_it():
    earlier = set()
    for folder, allowed in table().items():
        assert {each for each in allowed if each.endswith("/")} <= earlier, folder
        earlier.add(folder)


def test_every_include_is_in_the_table():
    folders = table()
    strays = []
    for source, named in includes(folders):
        header = named.strip('"')
        own = folder_of(source, folders)
        assert own, f"{source} is in no folder of the table"
        if (ROOT / header).is_file():
            allowed = {own, *OPEN_TO_ALL, *folders[own]}
            if not {header, folder_of(header, folders)} & allowed:
                strays.append(f"{source}: {header}")
    assert strays == []


def test_every_single_header_in_the_table_is_still_needed():
    folders = table()
    used = {(folder_of(source, folders), named.strip('"')) for source, named in includes(folders)}
    for folder, allowed in folders.items():
        row = [other for other in folders if folders[other] == allowed]
        for header in (each for each in allowed if not each.endswith("/")):
            assert any((other, header) in used for other in row), f"{folder}: {header}"


def test_only_the_elements_and_the_command_know_gstreamer():
    users = {source for source, named in includes(table()) if named.startswith("<gst/")}
    assert users
    assert [source for source in users if not source.startswith(KNOW_GSTREAMER)] == []
