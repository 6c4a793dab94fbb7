"""qtiqnn run, bench and info, on small generated models."""

import json

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.small_models import results, save, tensor, write_raw


@pytest.fixture
def subtract(tmp_path):
    """A model of two inputs, with files for them."""
    write_raw(tmp_path / "big.raw", [10, 20])
    write_raw(tmp_path / "small one.raw", [1, 2])
    node = helper.make_node("Sub", ["a", "b"], ["a-b"])
    return save(
        tmp_path / "m.onnx", [node], [tensor("a", [2]), tensor("b", [2])], [tensor("a-b", [2])]
    )


@pytest.fixture
def classifier(tmp_path):
    """A convolution of 3x3x3x5 weights, pooled to five scores. The picture's size is free."""
    nodes = [
        helper.make_node("Conv", ["picture", "weights"], ["maps"], name="the convolution"),
        helper.make_node("GlobalAveragePool", ["maps"], ["means"]),
        helper.make_node("Flatten", ["means"], ["scores"]),
    ]
    return save(
        tmp_path / "m.onnx",
        nodes,
        [tensor("picture", ["batch", 3, "height", "width"])],
        [tensor("scores", ["batch", 5])],
        {"weights": np.ones((5, 3, 3, 3), np.float32)},
        {"note": 'say "é"\n\x1b[2J'},
    )


@pytest.fixture
def run(qtiqnn, tmp_path):
    def run_list(text, *arguments, **options):
        (tmp_path / "list.txt").write_bytes(text.encode())
        arguments = ["--model", "m.onnx", "--input_list", "list.txt", *arguments]
        return qtiqnn("run", *arguments, cwd=tmp_path, **options)

    return run_list


def test_run_takes_files_in_order_or_by_name(run, subtract, tmp_path):
    done = run('\ufeff# outputs\r\nbig.raw  "small one.raw" \r\n\r\nb:=big.raw\ta:="small one.raw"')
    assert done.stdout.split() == ["output/Result_0", "output/Result_1"]
    assert results(tmp_path / "output/Result_0") == {"a_b.raw": [9, 18]}
    assert results(tmp_path / "output/Result_1") == {"a_b.raw": [-9, -18]}


def test_run_finds_files_beside_the_list_and_replaces_old_results(qtiqnn, run, subtract, tmp_path):
    run('big.raw "small one.raw"', "--output_dir", "a/b")
    (tmp_path / "list.txt").write_text("big.raw big.raw")
    qtiqnn(
        "run",
        "--model",
        subtract,
        "--input_list",
        "../list.txt",
        "--output_dir",
        "b",
        cwd=tmp_path / "a",
    )
    assert results(tmp_path / "a/b/Result_0") == {"a_b.raw": [0, 0]}


def test_run_converts_other_types_and_keeps_names_distinct(run, tmp_path):
    kinds = {"é/1": TensorProto.INT64, "_.1": TensorProto.FLOAT16, "__1_2": TensorProto.BOOL}
    nodes = [helper.make_node("Cast", ["x"], [name], to=kind) for name, kind in kinds.items()]
    outputs = [tensor(name, [3], kind) for name, kind in kinds.items()]
    save(tmp_path / "m.onnx", nodes, [tensor("x", [3], TensorProto.UINT8)], outputs)
    write_raw(tmp_path / "two words.raw", [0, 7, 300])
    run("two words.raw\n")
    assert results(tmp_path / "output/Result_0") == {
        "__1.raw": [0, 7, 255],
        "__1_3.raw": [0, 7, 255],
        "__1_2.raw": [0, 1, 1],
    }


def test_run_gives_the_outputs_that_the_description_selects(run, tmp_path):
    nodes = [helper.make_node("Neg", ["x"], ["neg"]), helper.make_node("Abs", ["x"], ["abs"])]
    save(tmp_path / "m.onnx", nodes, [tensor("x", [1])], [tensor("neg", [1]), tensor("abs", [1])])
    (tmp_path / "m.modelinfo").write_text("[qtiqnn]\noutputs=abs")
    write_raw(tmp_path / "x.raw", [3])
    run("x.raw")
    assert results(tmp_path / "output/Result_0") == {"abs.raw": [3]}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("big.raw", "one file for each of its inputs (a, b), but the line has 1"),
        ("big.raw absent.raw", "cannot read absent.raw"),
        ("big.raw list.txt", 'list.txt has 32 bytes, but input "b" [2] takes 8'),
        ("a:=big.raw c:=big.raw", 'the model has no input "c"; choose from a, b'),
        ("a:=big.raw a:=big.raw", 'input "a" must be given exactly one file'),
    ],
)
def test_run_names_a_bad_line_before_it_writes_anything(run, subtract, tmp_path, line, expected):
    done = run(f"big.raw big.raw\n{line}", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("qtiqnn: list.txt:2: ")
    assert expected in done.stderr
    assert not (tmp_path / "output").exists()


def test_run_refuses_an_empty_list_and_an_unusable_folder(run, subtract):
    assert "lists nothing" in run("# none\n", check=False).stderr
    done = run("big.raw big.raw", "--output_dir", "big.raw", check=False)
    assert (done.returncode, done.stderr) == (
        1,
        "qtiqnn: cannot make the folder big.raw: Not a directory\n",
    )


def test_bench_reports_its_settings_and_each_layers_work(qtiqnn, classifier):
    arguments = [
        "bench",
        classifier,
        "--input-size",
        "12x10",
        "--threads",
        2,
        "--runs",
        5,
        "--layers",
    ]
    report = json.loads(qtiqnn(*arguments, "--json").stdout)
    assert (report["backend"], report["threads"], report["runs"]) == ("cpu", 2, 5)
    assert report["min_ms"] <= report["median_ms"] <= report["max_ms"]
    work = {layer["name"]: layer["multiply_adds"] for layer in report["layers"]}
    assert work["the convolution"] == 10 * 8 * 5 * 27
    assert "the convolution" in qtiqnn(*arguments).stdout


def test_precision_reaches_the_context_and_the_packed_weights(qtiqnn, classifier, tmp_path):
    binary = tmp_path / "fast.qctx"
    qtiqnn("compile", classifier, "--input-size", "12x10", "--precision", "fast", "-o", binary)
    for flags, precision in ((), "full"), (("--precision", "fast"), "fast"):
        info = json.loads(qtiqnn("info", binary, "--json", *flags).stdout)
        assert (info["packed_for"] == [info["packing"]]) == (precision == "fast")
        timed = qtiqnn("bench", binary, "--runs", 1, "--json", *flags)
        assert json.loads(timed.stdout)["precision"] == precision
        assert ("packed again" in timed.stderr) == (precision == "full")


def test_info_shows_a_loaded_model(qtiqnn, classifier, tmp_path):
    (tmp_path / "m.modelinfo").write_text("[qtiqnn]\ninput-size=8x8\nscore-threshold=0.3")
    report = json.loads(qtiqnn("info", classifier, "--input-size", "12x10", "--json").stdout)
    assert report["inputs"] == [{"name": "picture", "type": "float32", "shape": [1, 3, 10, 12]}]
    assert report["description"] == {"input-size": "12x10", "score-threshold": 0.3}
    assert report["metadata"] == {"note": 'say "é"\n\x1b[2J'}
    assert (report["format"], report["decoder"]) == ("onnx", "classification")
    assert report["memory"]["weight_bytes"] >= 5 * 27 * 4
    assert report["instruction_sets"]

    text = qtiqnn("info", classifier).stdout
    assert "picture  float32[1,3,8,8]" in text
    assert 'note=say "é"  [2J' in text


def test_info_shows_the_signature_of_a_model_with_a_free_size(qtiqnn, classifier):
    report = json.loads(qtiqnn("info", classifier, "--json").stdout)
    assert report["inputs"][0]["shape"] == [-1, 3, -1, -1]
    assert "input-size" in report["load_error"]


def test_info_says_which_operator_is_missing(qtiqnn, tmp_path):
    node = helper.make_node("Frobnicate", ["x"], ["y"])
    text = qtiqnn(
        "info", save(tmp_path / "m.onnx", [node], [tensor("x", [2])], [tensor("y", [2])])
    ).stdout
    assert "x  float32[2]" in text
    assert "Frobnicate" in text.split("Cannot load")[1]


@pytest.mark.parametrize("command", ["info", "bench"])
@pytest.mark.parametrize("content", [None, b"", b"<html>Not found</html>"])
def test_a_bad_model_is_a_failure_that_names_it(qtiqnn, tmp_path, command, content):
    if content is not None:
        (tmp_path / "m.onnx").write_bytes(content)
    done = qtiqnn(command, tmp_path / "m.onnx", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert str(tmp_path / "m.onnx") in done.stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "Usage"),
        (["frobnicate"], "frobnicate"),
        (["info"], "MODEL"),
        (["run", "--model", "m"], "--input_list"),
        (["bench", "m", "--runs", "0"], "--runs"),
        (["bench", "m", "--threads", "two"], "--threads"),
        (["info", "m", "--input-size", "640"], "WxH"),
    ],
)
def test_a_wrong_call_has_status_2(qtiqnn, arguments, expected):
    done = qtiqnn(*arguments, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert expected in done.stderr


def test_help_and_version_go_to_standard_output(qtiqnn):
    assert "--input_list" in qtiqnn("run", "--help").stdout
    assert qtiqnn("--version").stdout.startswith("qtiqnn 0.")
