"""What the manual points to is there, and its generated page is fresh."""

import re

import pytest

from scripts.element_reference import PAGE, reference
from tests.conftest import ROOT
from tests.docs.pages import PAGES, code_spans, prose_of, text_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def links_in(page):
    targets = re.findall(r'\]\(([^)]+)\)|<img src="([^"]+)"', prose_of(page))
    return [link for link in map("".join, targets) if not re.match("[a-z]+:", link)]


def anchors_in(page):
    """As GitHub makes them from the headings."""
    anchors = []
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        assert anchor not in anchors, f"{page.name} has two headings {heading}"
        anchors.append(anchor)
    return anchors


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    def is_broken(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors_in(target))

    assert list(filter(is_broken, links_in(page))) == []


@each_page
def test_every_path_into_the_source_exists(page):
    source = r"(\.ci|bench|capi|docs|examples|gst|models|pipelines|p\w+process|provider|runtime"
    source += r"|scripts|tests|tools|vision)/[a-z\d_./-]*"
    paths = [span for span in code_spans(prose_of(page)) if re.fullmatch(source, span)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link.partition("#")[0] for link in links_in(ROOT / "README.md")}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_the_element_reference_is_that_of_the_plugin(build):
    assert text_of(PAGE) == reference(build), "run scripts/element_reference.py"
