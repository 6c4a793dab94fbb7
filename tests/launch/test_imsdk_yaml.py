"""Pipelines in the YAML of Qualcomm's IM SDK."""

import shlex

import pytest

BRANCHES = """# A comment
pipeline:
  eos: true
  elements:
    - {type: videotestsrc, name: source, num-buffers: 2}
    - type: filter
      name: size
      video: {format: nv12, width: 64, height: 48, framerate: 12.5}
    - {type: tee, name: split}
    - {type: queue, name: q1}
    - {type: queue, name: q2}
    - type: qtiqnnjson
      name: json
      stream: '$SITE ! "${DOOR}" $UNSET_HERE 5$'
    - {type: fakesink, name: one}
    - {type: fakesink, name: two}
  links:
    - [split, q2, two]
    - [source, size, split, q1, json, one]
"""


def test_elements_links_filters_and_variables(launch_text):
    done = launch_text(BRANCHES, "DOOR=back door", name="app.conf", SITE="north", DOOR="front")
    assert [(r["width"], r["pts"], r["stream"]) for r in done.end().records()] == [
        (64, pts, 'north ! "back door" $UNSET_HERE 5$') for pts in (0, 80_000_000)
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(launch_file, tmp_path, encoding):
    (tmp_path / "app.conf").write_bytes(BRANCHES.replace("\n", " \r\n").encode(encoding))
    assert [each["width"] for each in launch_file("app.conf").end().records()] == [64, 64]


def test_with_no_links_each_element_feeds_the_next(launch_text):
    text = """pipeline:
      elements:
        - {type: videotestsrc, name: a, num-buffers: 3}
        - {type: qtiqnnjson, name: b}
        - {type: fakesink, name: c}"""
    assert len(launch_text(text, name="my.yaml").end().records()) == 3


@pytest.mark.parametrize(
    ("fields", "caps"),
    [
        ("text: {}", "text/x-raw"),
        ("video: {format: RGBx}", "video/x-raw,format=(string)RGBx"),
        ("image: {format: JPEG, width: 8}", "image/jpeg,width=(int)8"),
        ("video: {format: RGGB}", "video/x-bayer,format=(string)rggb"),
        ("video: {framerate: [30000, 1001]}", "video/x-raw,framerate=(fraction)30000/1001"),
        ("video: {interlace: mixed}, add: [a=1]", "video/x-raw,interlace-mode=(string)mixed,a=1"),
        (
            "h264: {level: 4, stream_format: avc}",
            "video/x-h264,level=(string)4,stream-format=(string)avc",
        ),
        ("tensor: {dimensions: [1, 4]}", "neural-network/tensors,dimensions=(int)<<1,4>>"),
        ("tensor: {dimensions: [[1], [2]]}", "neural-network/tensors,dimensions=(int)<<1>,<2>>"),
        ("audio: {rate: 16000}", "audio/x-raw,rate=(int)16000"),
        ("caps: 'video/x-raw,width=8'", "video/x-raw,width=8"),
    ],
)
def test_each_kind_of_filter(launch_text, fields, caps):
    text = f"""pipeline:
      elements:
        - {{type: qtiqmmfsrc, name: a}}
        - {{type: filter, name: b, {fields}}}
        - {{type: fakesink, name: c}}"""
    printed = shlex.split(launch_text(text, "--print", name="my.yaml").end().stdout)
    assert f"caps={caps}" in [word.replace('"', "") for word in printed]
    assert ("a.image_%u" in printed) == fields.startswith("image")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("num-buffers", "num-bufers", "5: videotestsrc has no property num-bufers; did you mean"),
        ("framerate", "framerat", '8: there is no key framerat here; did you mean "framerate"?'),
        ("{type: tee, name: split}", "{type: tee}", '9: "name:" is missing here'),
        ("[split, q2, two]", "[split, q2, twoo]", "18: no element has name=twoo"),
        ("  links:", "  link:", '17: there is no key link here; did you mean "links"?'),
        ("name: q1}", "name: q1", "12: illegal block entry"),
    ],
)
def test_a_mistake_is_reported_by_its_line(launch_text, right, wrong, message):
    done = launch_text(BRANCHES.replace(right, wrong), "--check", name="my.yaml").end(1)
    assert f"my.yaml:{message}" in done.stderr
