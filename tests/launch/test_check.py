"""qtiqnn launch --check."""

import pytest

# Each has its mistake on the second line.
MISTAKES = [
    ('fakesrc\n! fakesink name="a', 'a " is not closed on its line'),
    ('fakesrc\n! fakesink name="a"b', 'text follows a closing "'),
    ("fakesrc\nname= ! fakesink", "a property has no value"),
    ("fakesrc\nname=${a ! fakesink", "a parameter's name and a } must follow ${"),
    ("fakesrc\n“a” ! fakesink", "only a value or a comment may have characters beyond ASCII"),
    ("@parameter size=1\nfakesrc sizemax=${sise}", 'no parameter sise; did you mean "size"?'),
    ("@list a=1\nfakesrc name=${a}", "a is a list, so use it within @each a"),
    ("\n@paramter a", 'there is no directive @paramter; did you mean "parameter"?'),
    ("\n@parameter a=b c", "write it as @parameter NAME[=DEFAULT]"),
    ("@parameter a=1\n@if a=1\nfakesrc", "this block has no @end"),
    ("@choice a=no yes\n@if a=yse\n@end", 'a is one of no, yes, and never "yse"'),
    ("@parameter a=false\n@if a\n@end", "write it as @if NAME=VALUE"),
    ("fakesrc !\nqtiqnnpostproces ! fakesink", 'did you mean "qtiqnnpostprocess"?'),
    ("fakesrc ! qtiqnnjson location=a\n! filesink location=./a", "./a would be overwritten"),
    ("\n@end", "this @end ends no @if or @each"),
    ("\n@else", "this @else belongs to no @if"),
    ("\n@include nothing.part", "there is no nothing.part beside this file"),
    ("@parameter a\n@set a=1", "set a before the line that declares it"),
    ("@parameter b=1\n@set a=1\nfakesrc ! fakesink", "this pipeline has no parameter a"),
    ("fakesrc !\n! fakesink", "two links have no element between them"),
    ("\n! fakesink", "this link has no element before it"),
    ("fakesrc\n!", "this link has no element after it"),
    ("fakesrc !\nsync=false fakesink", "sync= must follow an element"),
    ("fakesrc ! fakesink\n)", "this ) closes no ("),
    ("videotestsrc ! video/x-raw\nfakesink", "a ! must follow the caps before this"),
    ("fakesrc ! tee name=split\nspilt. ! fakesink", "no element has name=spilt"),
    ("fakesrc name=a !\nfakesink name=a", "another element is named a already"),
    ("fakesrc ! queue !\nqtiqnn modle=a ! fakesink", 'no property modle; did you mean "model"?'),
    ("videotestsrc\npattern=bal ! fakesink", 'cannot be "bal"; did you mean "ball"?'),
    ("videotestsrc\nnum-buffers=-2 ! fakesink", "a whole number from -1 to 2147483647"),
    ("fakesrc !\nfakesink sync=perhaps", "it takes true or false"),
    ("fakesrc !\nqtiqnn stats=a ! fakesink", "stats of qtiqnn can only be read"),
    ("fakesrc ! compositor\nsink_0::xpso=1 ! fakesink", "compositor's sink_0 has no property xpso"),
    ("audiotestsrc\n! qtiqnn ! fakesink", "audiotestsrc gives nothing that qtiqnn takes"),
    ("fakesrc\n! video/x-raw,width ! fakesink", "video/x-raw,width are not valid caps"),
    ("fakesrc\n! image/png ! qtiqnn ! fakesink", "qtiqnn does not take image/png"),
    ("fakesrc ! fakesink\n! fakesink", "fakesink has no output to link"),
    ("fakesrc ! queue\nfakesink", "nothing feeds fakesink. Is a ! missing?"),
    ("filesrc\nlocation=my street.mp4 fakesink", "Quote a value that has spaces"),
    ("\ngst-launch-1.0 fakesrc ! fakesink", "leave out the command and its options"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES)
def test_a_mistake_is_reported_by_its_line(launch_text, text, message):
    lines = launch_text(text, "--check").end(1).stderr.splitlines()
    assert any(line.startswith("my.pipeline:2: ") and message in line for line in lines), lines


def test_every_mistake_is_reported_once_in_the_file_that_has_it(launch_text, tmp_path):
    (tmp_path / "tail.part").write_text("\n\n! fakesink snyc=false")
    text = "@list n\n@each n\nfakesrc num-buffers=x\n@include tail.part\n@end"
    lines = launch_text(text, "n=1", "n=2", "--check").end(1).stderr.splitlines()
    assert [line.split(": ")[0] for line in lines] == ["my.pipeline:3", "tail.part:3"]


def test_a_lacking_element_is_listed_and_only_stops_a_run(launch_text):
    text = "qtiqmmfsrc camera=0\n! video/x-raw ! quue ! fakesink\nqtiqmmfsrc ! fakesink"
    lacks = [
        "my.pipeline:1: this machine lacks qtiqmmfsrc",
        "my.pipeline:2: this machine lacks quue (it has queue)",
    ]
    checked = launch_text(text, "--check").end().stdout.splitlines()
    assert checked == [*lacks, "my.pipeline: no mistakes found"]
    assert launch_text(text).end(1).stderr.splitlines() == lacks


def test_checking_needs_no_values_and_starts_nothing(launch_text, tmp_path):
    text = "@parameter n\nfakesrc num-buffers=${n} ! filesink location=out"
    assert "To run it, n=... is needed" in launch_text(text, "--check").end().stdout
    assert "To run it" not in launch_text(text, "n=1", "--check").end().stdout
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("as_uri", [False, True])
def test_an_output_does_not_overwrite_an_input(launch_file, tmp_path, as_uri):
    only = tmp_path / "only.mp4"
    only.write_text("precious")
    values = [f"input={only.as_uri() if as_uri else only}", "output=mp4", "output-file=./only.mp4"]
    assert "./only.mp4 would be overwritten" in launch_file("detection", *values).end(1).stderr
    assert only.read_text() == "precious"


def test_files_that_multiply_are_refused(launch_text, tmp_path):
    (tmp_path / "other").write_text("@include my.pipeline\n" * 2)
    assert "Does a file include itself?" in launch_text("@include other\n" * 2).end(1).stderr
    doubling = "".join(f"@parameter a{n + 1}=${{a{n}}}${{a{n}}}\n" for n in range(64))
    assert "beyond the limit of 16 MiB" in launch_text(f"@parameter a0=x\n{doubling}").end(1).stderr
    assert "blocks nest deeper than 32" in launch_text("@if a\n" * 100_000).end(1).stderr


def test_an_empty_file_is_called_that(launch_text):
    assert launch_text("# Nothing yet\n").end(1).stderr == "my.pipeline: it has no elements\n"
