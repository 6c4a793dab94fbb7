"""The language of pipeline files, seen through --print, --help and the values that arrive."""

import shlex

import pytest

NAMED_STREAM = """
@parameter name  # What to call it
videotestsrc num-buffers=1 ! qtiqnnjson stream=${name} ! fakesink name="the end"
"""

AWKWARD_VALUES = [
    "two  words",
    "a ! fakesink b",
    'say "hi" now',
    '"quoted"',
    '"',
    "it's",
    'back\\slash \\ and \\"',
    "ends in \\",
    "line\nbreak\tand tab",
    "${name} $HOME $(id) `id` #hash",
    "( a ) ; b, c=d:e",
    "NULL",
    "-x",
    "Straße 北 🚗",
]


def words(done):
    first, second, *rest = shlex.split(done.end().stdout)
    assert [first, second] == ["gst-launch-1.0", "-e"]
    return " ".join(rest)


@pytest.mark.parametrize("value", AWKWARD_VALUES)
def test_a_value_stays_one_value_here_and_in_the_printed_line(launch_text, start, value):
    assert launch_text(NAMED_STREAM, f"name={value}").end().records()[0]["stream"] == value
    line = launch_text(NAMED_STREAM, f"name={value}", "--print").end().stdout
    assert start("sh", "-c", f"{line.rstrip()} -q").end().records()[0]["stream"] == value


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"a \\"b\\" # c"', 'a "b" # c'),
        ("'${a} \\'", "${a} \\"),
        ("a\\ b#c", "a b#c"),
        ('"<${a}> \\${a}"', "<x y> ${a}"),
        ("${A}/${a}.mp4", "x y/x y.mp4"),
        (" spaced", "spaced"),
    ],
)
def test_quotes_and_escapes_in_a_file(launch_text, written, meant):
    text = f"""@parameter a="x y"
        videotestsrc num-buffers=1 ! qtiqnnjson stream={written} # a comment
        ! fakesink"""
    assert launch_text(text).end().records()[0]["stream"] == meant


def test_all_of_gst_launchs_syntax_spreads_over_lines(launch_text):
    text = """
        videotestsrc num-buffers=2 \\
        ! video/x-raw\\(memory:SystemMemory\\), format={ NV12, I420 },  # either
          width=[ 32, 64 ]; video/x-bayer
        ! tee name=t
        t. ! ( queue!"video/x-raw, height=48" ! qtiqnnjson ) ! fakesink
        t.src_5 ! bin.( name=side queue ! fakesink )
    """
    assert words(launch_text(text, "--print")) == (
        "videotestsrc num-buffers=2 ! video/x-raw(memory:SystemMemory),format={NV12,I420},"
        "width=[32,64];video/x-bayer ! tee name=t t. ! ( queue ! video/x-raw, height=48 ! "
        "qtiqnnjson ) ! fakesink t.src_5 ! bin.( name=side queue ! fakesink )"
    )
    records = launch_text(text).end().records()
    assert [(each["width"], each["height"]) for each in records] == [(64, 48)] * 2


@pytest.mark.parametrize("place", ["${v}", "video/x-raw,format=${v} ! fakesink", "fakesink ${v}=1"])
def test_a_value_cannot_become_syntax(launch_text, place):
    text = f"@parameter v\nvideotestsrc ! {place}"
    errors = launch_text(text, "v=queue ! filesink location=x").end(1).stderr
    assert "my.pipeline:2: outside a property's value, v may have only letters" in errors


def test_the_command_line_beats_the_outer_file_which_beats_the_inner(launch_text, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/inner").write_text(
        "@set b=inner\n@set c=inner\n"
        + "".join(f"@parameter {name}=default\n" for name in "abcde")
        + "fakesrc ! fakesink name=${a},${b},${c},${d},${e}"
    )
    text = "@set a=outer\n@set b=outer\n@parameter e=first\n@include parts/inner"
    printed = words(launch_text(text, "A=given", "--print"))
    assert printed.endswith("name=given,outer,inner,default,first")


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ([], "fakesrc ! fakesink"),
        (["mode=SLOW"], "fakesrc ! queue ! fakesink"),
        (["tag=x"], "fakesrc ! identity name=x ! fakesink"),
    ],
)
def test_conditions(launch_text, values, printed):
    text = """@choice mode=fast slow
        @parameter tag=
        fakesrc
        @if mode=slow
          ! queue
        @else
          @if tag != ""
            ! identity name=${tag}
          @end
        @end
        ! fakesink"""
    assert words(launch_text(text, *values, "--print")) == printed


@pytest.mark.parametrize(
    ("count", "tiles"),
    [
        (1, ["0,0,1920,1080"]),
        (2, ["0,270,960,540", "960,270,960,540"]),
        (8, [f"{n % 3 * 640},{n // 3 * 360},640,360" for n in range(8)]),
    ],
)
def test_a_list_is_laid_out_in_tiles(launch_text, count, tiles):
    text = """@list in
        @each in in 1920x1080
          fakesrc ! fakesink name=${in}${in.index}:${in.x},${in.y},${in.width},${in.height}
        @end"""
    printed = words(launch_text(text, *["in=v"] * count, "--print"))
    assert printed == " ".join(f"fakesrc ! fakesink name=v{n}:{t}" for n, t in enumerate(tiles))


DESCRIBED = """# Counts sheep.

@parameter field      # Where they are
@choice fence=low high  # What they jump
@list dog=rex         # Who helps
fakesrc ! fakesink name=${field}${fence}
"""


def test_help_describes_the_file(launch_text):
    assert [
        " ".join(line.split()) for line in launch_text(DESCRIBED, "-h").end().stdout.splitlines()
    ] == [
        "Counts sheep.",
        "",
        "field=... Where they are",
        "fence=low What they jump (low, high)",
        "dog=rex Who helps (give it once for each)",
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([], "field=... is needed: Where they are"),
        (
            ["feild=a"],
            'with these choices, the pipeline has no parameter feild; did you mean "field"?',
        ),
        (["field=a", "fence=tall"], 'fence is one of low, high, not "tall"'),
        (["field=a", "field=b"], "field takes one value, not 2"),
        (["field=a", "rtsp://a:b@c/?d=e"], "value 2 after the file is not of the form NAME=VALUE"),
    ],
)
def test_a_wrong_value_is_a_wrong_call(launch_text, values, message):
    done = launch_text(DESCRIBED, *values).end(2)
    assert done.stderr == f"qtiqnn: {message}\nSee qtiqnn launch my.pipeline --help\n"


def test_installed_pipelines_are_listed_and_found_by_name(launch_file, launch_text):
    assert "  blur            Hides faces" in launch_file("--help").end().stdout
    assert 'did you mean "detection"?' in launch_file("detecton").end(1).stderr
    own = launch_text("@set input=a\n@include blur.pipeline", "--print", name="blur.pipeline")
    assert "qtiqnnsrc location=a " in words(own)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(launch_file, tmp_path, encoding):
    text = "@Parameter N=2  \r\n\r\nfakesrc num-buffers=${n} \\ \r\n! fakesink \r\n"
    (tmp_path / "Straße.pipeline").write_bytes(text.encode(encoding))
    assert words(launch_file("Straße.pipeline", "--print")) == "fakesrc num-buffers=2 ! fakesink"
