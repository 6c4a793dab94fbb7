"""Safety mode in the command and in the element. The NPU is our provider under the fault layer."""

import json
import re
import shutil

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.conftest import ROOT
from tests.small_models import results, save, tensor, write_raw

# So long that a busy machine does not miss them.
UNHURRIED = ["--safety", "--deadline-ms", "120000", "--load-deadline-ms", "120000"]
FRAMES = 6


@pytest.fixture
def npu(build, tmp_path):
    """The environment of an NPU that follows some rules."""

    def under(rules=""):
        return {
            "QTIQNN_QNN_PATH": str(build / "tests/provider"),
            "QTIQNN_FAULTS": f"htp arch=73 soc=43; build id=v2.47.0.260601; {rules}",
            "QTIQNN_FAULTS_RECORD": str(tmp_path / "record"),
        }

    return under


@pytest.fixture
def root(tmp_path):
    """y = sqrt(x), and a list with the input [4, 9]."""
    write_raw(tmp_path / "x.raw", [4, 9])
    (tmp_path / "list").write_text(f"{tmp_path / 'x.raw'}\n")
    nodes = [helper.make_node("Sqrt", ["x"], ["y"])]
    return save(tmp_path / "root.onnx", nodes, [tensor("x", [1, 2])], [tensor("y", [1, 2])])


def audit(qtiqnn, *arguments, **options):
    return json.loads(qtiqnn("info", "--json", *UNHURRIED, *arguments, **options).stdout)["safety"]


@pytest.mark.parametrize("backend", ["cpu", "htp"])
def test_run_takes_only_what_was_compiled_for_it(qtiqnn, npu, root, tmp_path, backend):
    def command(*arguments, **options):
        return qtiqnn(*arguments, "--backend", backend, env=npu(), cwd=tmp_path, **options)

    def run(model, **options):
        return command("run", "--model", model, "--input_list", "list", *UNHURRIED, **options)

    command("compile", root, "-o", "plain")
    for model in (root, "plain"):
        refused = run(model, check=False)
        assert refused.returncode == 1
        assert f"qtiqnn compile MODEL --backend {backend} --safety" in refused.stderr

    command("compile", root, "--safety", "-o", "safe")
    run("safe")
    assert results(tmp_path / "output/Result_0") == {"y.raw": [2, 3]}
    assert (
        json.loads(command("bench", "safe", "--runs", 3, "--json", *UNHURRIED).stdout)["runs"] == 3
    )
    write_raw(tmp_path / "x.raw", [4, -9])
    assert 'element 1 of output "y" is NaN' in run("safe", check=False).stderr


def test_the_known_answer_is_to_the_inputs_that_are_given(qtiqnn, npu, root, tmp_path):
    options = ["--backend", "htp", "--safety", "--known-answer-inputs", "list"]
    options += ["--known-answer-tolerance", "0.1"]
    qtiqnn("compile", root, *options, "-o", "safe", env=npu(), cwd=tmp_path)
    report = audit(qtiqnn, tmp_path / "safe", "--backend", "htp", env=npu("garble"))
    assert not report["loads"]
    assert 'element 0 of output "y" is 8, and not within 0.3 of 2' in report["load_error"]


def test_a_binary_from_other_tools_is_given_a_record_and_left_alone(qtiqnn, npu, root, tmp_path):
    binary = tmp_path / "theirs.bin"
    qtiqnn("compile", root, "--backend", "htp", "-o", binary, env=npu())
    before = binary.read_bytes()
    done = qtiqnn("compile", binary, "--backend", "htp", "--safety", "-o", binary, env=npu())
    assert "operators, so they have not been checked" in done.stderr
    assert binary.read_bytes() == before
    report = audit(qtiqnn, binary, "--backend", "htp", env=npu())
    assert report["loads"]
    assert "cannot be seen" in report["operators_error"]


def test_a_record_that_is_made_again_keeps_its_operators(qtiqnn, npu, root, tmp_path):
    binary = tmp_path / "ours.bin"
    for model in (root, binary):
        qtiqnn("compile", model, "--backend", "htp", "--safety", "-o", binary, env=npu())
        report = audit(qtiqnn, binary, "--backend", "htp", env=npu())
        assert [use["type"] for use in report["operators"]] == ["ElementWiseSquareRoot"]


def test_the_audit_of_an_npus_binary_asks_for_its_backend(qtiqnn, npu, root, tmp_path):
    binary = tmp_path / "root.bin"
    inputs = ["--known-answer-inputs", tmp_path / "list"]
    qtiqnn("compile", root, "--backend", "htp", "--safety", *inputs, "-o", binary, env=npu())
    assert "needs the backend htp" in audit(qtiqnn, binary, env=npu())["load_error"]
    (tmp_path / "root.bin.safety").write_text("<!DOCTYPE html><html>")
    report = audit(qtiqnn, binary, "--backend", "htp", env=npu())
    assert "root.bin.safety: it is an HTML page" in report["load_error"]


def test_the_audit_flags_float_groups_and_unlisted_operators(qtiqnn, tmp_path):
    kinds = {
        "Add": TensorProto.FLOAT,
        "Sub": TensorProto.FLOAT,
        "Mul": TensorProto.FLOAT,
        "Div": TensorProto.FLOAT,
        "Max": TensorProto.FLOAT,
        "Greater": TensorProto.BOOL,
        "Less": TensorProto.BOOL,
    }
    nodes = [helper.make_node(name, ["a", "b"], [name]) for name in kinds]
    nodes += [
        helper.make_node("Sqrt", ["a"], ["Sqrt"]),
        helper.make_node("Sin", ["a"], ["Sin"]),
        helper.make_node("Cast", ["a"], ["Cast"], to=TensorProto.INT32),
        helper.make_node("Add", ["Cast", "Cast"], ["twice"]),
        helper.make_node("IsInf", ["a"], ["IsInf"], name="endless"),
    ]
    kinds |= {"Sqrt": TensorProto.FLOAT, "Sin": TensorProto.FLOAT}
    kinds |= {"twice": TensorProto.INT32, "IsInf": TensorProto.BOOL}
    outputs = [tensor(name, [4], kind) for name, kind in kinds.items()]
    model = save(tmp_path / "all.onnx", nodes, [tensor("a", [4]), tensor("b", [4])], outputs)

    report = audit(qtiqnn, model)
    uses = report["operators"]
    assert {(use["type"], use["float"]): use["float_groups"] for use in uses} == {
        ("Cast", True): [2],
        ("ElementWiseAdd", False): [],
        ("ElementWiseAdd", True): [2, 3],
        ("ElementWiseSubtract", True): [2, 3],
        ("ElementWiseMultiply", True): [2, 3],
        ("ElementWiseSquareRoot", True): [2, 3],
        ("ElementWiseDivide", True): [3],
        ("ElementWiseGreater", True): [4],
        ("ElementWiseLess", True): [4],
        ("ElementWiseMaximum", True): [],
        ("ElementWiseSin", True): [],
        ("IsInf", True): [],
    }
    assert [use["type"] for use in uses if not use["allowed"]] == ["IsInf"]
    assert not report["loads"]
    text = qtiqnn("info", "--safety", model).stdout
    assert 'Not listed   1 x IsInf, first at node "endless"' in text
    assert "group 4, is undefined for NaN: 1 x ElementWiseGreater, 1 x ElementWiseLess" in text


def test_stored_records_still_open(qtiqnn, npu, tmp_path):
    """Both were compiled from `root`, with its list."""
    stored = ROOT / "tests/stored"
    report = audit(qtiqnn, stored / "safety-1.bin", "--backend", "htp", env=npu())
    assert report["loads"], report
    assert [(use["type"], use["count"], use["float_groups"]) for use in report["operators"]] == [
        ("ElementWiseSquareRoot", 1, [2, 3])
    ]
    garbled = audit(qtiqnn, stored / "safety-1.bin", "--backend", "htp", env=npu("garble"))
    assert "is 8, and not within 0.003 of 2" in garbled["load_error"]

    # Its record is read, and then it is refused as another build's. It compiles again.
    assert "the same kernels" in audit(qtiqnn, stored / "safety-1.qctx")["load_error"]
    qtiqnn("compile", stored / "safety-1.qctx", "--safety", "-o", tmp_path / "again.qctx")
    assert audit(qtiqnn, tmp_path / "again.qctx")["loads"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["bench", "model", "--deadline-ms", "5"],
        ["bench", "model", "--safety", "--deadline-ms", "0"],
        ["run", "--model", "model", "--input_list", "list", "--safety", "--debug"],
        ["compile", "model", "-o", "file", "--known-answer-tolerance", "0.1"],
    ],
)
def test_a_flag_that_would_do_nothing_is_a_wrong_call(qtiqnn, arguments):
    assert qtiqnn(*arguments, check=False).returncode == 2


@pytest.fixture
def play(qtiqnn, launch, npu, tmp_path):
    """Plays frames through y = log(the mean of each colour). Gives the process and its results."""
    nodes = [
        helper.make_node("ReduceMean", ["image"], ["mean"], axes=[2, 3], keepdims=0),
        helper.make_node("Log", ["mean"], ["y"]),
    ]
    save(tmp_path / "log.onnx", nodes, [tensor("image", [1, 3, 8, 8])], [tensor("y", [1, 3])])
    for backend in ("cpu", "htp"):
        arguments = ["log.onnx", "--backend", backend, "--safety", "-o", backend]
        qtiqnn("compile", *arguments, env=npu(), cwd=tmp_path)

    def run(settings, rules="", pattern="white"):
        (tmp_path / "record").write_text("")
        done = launch(
            f"videotestsrc pattern={pattern} num-buffers={FRAMES} ! video/x-raw,format=RGB !"
            " qtiqnn pixel-std=1 resize=stretch safety=true deadline-ms=120000"
            f" load-deadline-ms=120000 {settings} ! qtiqnnjson include-tensors=true ! fakesink",
            tmp_path,
            npu(rules),
            check=False,
        )
        return done, [json.loads(line)["tensors"][0]["data"] for line in done.stdout.splitlines()]

    return run


@pytest.mark.parametrize("backend", ["cpu", "htp"])
def test_the_element_runs_a_prepared_binary_until_an_output_is_infinite(play, backend):
    done, frames = play(f"model={backend} backend={backend}")
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(frames, np.full((FRAMES, 3), np.log(255)), rtol=1e-5)
    done, frames = play(f"model={backend} backend={backend}", pattern="red")
    assert (done.returncode != 0, frames) == (True, [])
    assert 'element 1 of output "y" is infinite' in done.stderr


def test_the_element_makes_only_listed_calls_and_tests_before_the_first_frame(play, tmp_path):
    play("model=htp backend=htp")
    calls = [line.split()[0] for line in (tmp_path / "record").read_text().splitlines()]
    assert calls.count("graph_execute") == 1 + FRAMES
    assert calls.count("system_context_create") == 1
    assert not [call for call in calls if "log" in call or "async" in call or "capab" in call]


@pytest.mark.parametrize(
    ("settings", "rules", "frames", "cause"),
    [
        ("model=cpu", "", 0, "does not take the backend auto"),
        ("model=log.onnx backend=cpu", "", 0, "it is not a .qctx file"),
        ("model=log.onnx backend=htp", "", 0, "it is not a QNN context binary"),
        ("model=cpu backend=cpu outputs=mean", "", 0, "its outputs are fixed"),
        ("model=cpu backend=cpu safety=false", "", 0, "load-deadline-ms needs safety=true"),
        ("model=htp backend=htp", "garble times=1", 0, "fails its known-answer test"),
        ("model=htp backend=htp load-deadline-ms=300", "stall graph_retrieve", 0, "its deadline"),
        ("model=htp backend=htp deadline-ms=1500", "hang after=3", 2, "not done by its deadline"),
        ("model=htp backend=htp", "restart after=3 times=1", 2, "the NPU has restarted"),
    ],
)
def test_the_element_stops_where_it_would_otherwise_go_on(play, settings, rules, frames, cause):
    done, passed = play(f"{settings} max-requests=1", rules)
    assert done.returncode != 0
    assert cause in done.stderr
    # A busy machine may miss a deadline sooner, and the error may overtake a line.
    assert len(passed) <= frames


def test_an_element_in_safety_mode_shares_no_model_with_one_that_is_not(play, tmp_path):
    shutil.copy(tmp_path / "htp", tmp_path / "unprepared")
    for order in (
        "{0} ! qtiqnn {0} safety=false",
        "{0} safety=false load-deadline-ms=0 ! qtiqnn {0} safety=true",
    ):
        done, _ = play(order.format("model=unprepared backend=htp"))
        assert "unprepared.safety" in done.stderr


def test_the_manual_has_each_assumption_and_names_tests_that_exist():
    rows = re.findall(
        r"^\| (\d+) \|.*\|(.*)\|(.*)\|(.*)\|$", (ROOT / "docs/safety.md").read_text(), re.M
    )
    assert [int(number) for number, *_ in rows] == list(range(1, 19))
    sources = ["tests/runtime/qnn/safety_test.cpp", "tests/tools/test_safety.py"]
    text = "".join((ROOT / source).read_text() for source in sources)
    known = set(re.findall(r"(?:TEST_F\(Safety, |def )(\w+)", text))
    for _, enforced, tests, left in rows:
        names = set(re.findall(r"`(\w+)`", tests))
        assert names <= known
        assert names if enforced.strip() else left.strip()
