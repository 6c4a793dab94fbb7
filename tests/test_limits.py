"""Each limit of docs/limits.md, passed by a file that is small or cheap to make. The refusal has to
name the limit, and to come within a cap on memory and CPU time."""

import os
import resource
import struct

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tests import onnx_text
from tests.conftest import with_asan_option
from tests.tflite_models import Model, constant, data, op, table

MIB = 1 << 20
GIB = 1 << 30
ASAN_CAP = with_asan_option("max_allocation_size_mb=1024")


def cap():
    # AddressSanitizer reserves terabytes of addresses, and is several times slower.
    is_sanitized = "ASAN_OPTIONS" in os.environ
    resource.setrlimit(resource.RLIMIT_CPU, (100 if is_sanitized else 10,) * 2)
    if not is_sanitized:
        resource.setrlimit(resource.RLIMIT_DATA, (GIB, GIB))


@pytest.fixture
def refusal(qtiqnn, tmp_path):
    """The message for a model, which is a path or the content of a file."""

    def run(model, *flags, command=("bench", "--runs", 1)):
        if isinstance(model, bytes):
            (tmp_path / "model").write_bytes(model)
            model = tmp_path / "model"
        done = qtiqnn(*command, model, *flags, check=False, env=ASAN_CAP, preexec_fn=cap)
        assert done.returncode == 1, done.stderr
        assert len(done.stderr) < 20_000
        return done.stderr

    return run


def field(number, content):
    """Of Protocol Buffers. Joined messages are one message."""
    length, rest = b"", len(content)
    while rest >= 128:
        length, rest = length + bytes([rest % 128 + 128]), rest // 128
    return bytes([number << 3 | 2]) + length + bytes([rest]) + content


def onnx_bytes(text):
    return onnx_text.build(17, text)[0].SerializeToString()


def giving(body, constants=""):
    return onnx_bytes(f"(float[1] x) => (float y) <{constants}> {{ {body} }}".replace("<>", ""))


def sparse_file(path, size, start=b""):
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def test_size_of_a_model(refusal, tmp_path):
    model = sparse_file(tmp_path / "model.onnx", 16 * GIB + 1, giving("y = Relu(x)"))
    assert "the limit for such a file is 16384 MiB" in refusal(model)


def test_size_of_external_data(refusal, tmp_path):
    model, _ = onnx_text.build(17, "(float[1] x, float[1] w) => (float y) { y = Add(x, w) }")
    weights = model.graph.initializer[0]
    weights.data_location = weights.EXTERNAL
    weights.external_data.add(key="location", value="data")
    sparse_file(tmp_path / "data", 16 * GIB + 1)
    assert "the limit for such a file is 16384 MiB" in refusal(model.SerializeToString())


def test_nested_subgraphs(refusal):
    graph = b""
    for _ in range(65):
        graph = field(1, field(5, field(6, graph)))
    assert "nested more than 64 deep" in refusal(b"\x08\x08" + field(7, graph))


def functions_that_call(times, depth):
    text = "(float[1] x) => (float y) { y = local.f0(x) }"
    for level in range(depth + 1):
        call = f"local.f{level + 1}" if level < depth else "Identity"
        body = f"y = {call}(x)" if times == 1 else f"a = {call}(x) y = {call}(a)"
        text += f'\n<domain: "local", opset_import: ["": 17, "local": 1]> f{level} (x) => (y)'
        text += f"{{ {body} }}"
    return onnx_bytes(text)


def test_nested_calls(refusal):
    assert "nested more than 64 deep" in refusal(functions_that_call(1, 65))


def test_nodes_that_calls_multiply(refusal):
    assert "more than 250000 nodes" in refusal(functions_that_call(2, 40))


def test_nodes_that_one_operator_multiplies(refusal):
    splits = " ".join(
        f"s{i} = SplitToSequence(x) t{i} = ConcatFromSequence<axis=0>(s{i})" for i in range(3)
    )
    model = onnx_bytes(f"(float[99000] x) => (float y) {{ {splits} y = Sum(t0, t1, t2) }}")
    assert "more than 250000 nodes" in refusal(model)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (lambda: field(1, b"") * 5_000_000, "more than 250000 nodes"),
        (lambda: field(1, field(5, b"") * 5_000_000), "more than 2000000 nodes, attributes and"),
        (lambda: field(5, b"") * 5_000_000, "more than 2000000 nodes, attributes and"),
    ],
    ids=["nodes", "attributes", "tensors"],
)
def test_records_of_two_bytes_each(graph, message, refusal):
    assert message in refusal(b"\x08\x08" + field(7, graph()))


def test_inputs(refusal):
    inputs = ", ".join(f"float[1] x{index}" for index in range(16385))
    assert "more than 16384 inputs" in refusal(onnx_bytes(f"({inputs}) => (float x0) {{}}"))


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ([1] * 65, "65 axes, and the limit is 64"),
        ([1 << 31], "an axis longer than 2147483647"),
        ([1 << 17, (1 << 17) + 1], "larger than 64 GiB"),
        ([1 << 30] * 3, "larger than 64 GiB"),
    ],
)
def test_shape_of_a_tensor(shape, message, refusal):
    model, _ = onnx_text.build(17, "(float[1] x) => (float y) { y = Relu(x) }")
    dimensions = model.graph.input[0].type.tensor_type.shape.dim
    dimensions.pop()
    for size in shape:
        dimensions.add(dim_value=size)
    assert message in refusal(model.SerializeToString())


def test_a_tensor_within_the_limit_but_beyond_the_memory(refusal):
    model = giving("y = Expand(x, shape)", "int64[2] shape = {65536, 65536}")
    assert "cannot allocate 17179869184 bytes" in refusal(model)


def test_a_long_border_takes_no_memory_to_prepare(refusal):
    padded = 'y = Pad<mode="wrap">(x, pads)', "int64[2] pads = {0, 2000000000}"
    assert "cannot allocate 8000000004 bytes" in refusal(giving(*padded))


def test_a_parameter_that_is_a_long_list(refusal):
    model = giving(
        "ones = Expand(one, n) y = Reshape(x, ones)", "int64 one = {1}, int64[1] n = {100001}"
    )
    assert "lists 100001 numbers, and the limit is 100000" in refusal(model)


@pytest.mark.parametrize(
    ("body", "constants"),
    [
        ("y = ConstantOfShape(n)", "int64[1] n = {300000000}"),
        ("y = Range(a, b, a)", "float a = {1}, float b = {2e8}"),
        ("a = ConstantOfShape(n) y = Neg(a)", "int64[1] n = {140000000}"),
    ],
)
def test_constants_out_of_all_proportion_to_the_file(body, constants, refusal):
    assert "and the limit for a model of" in refusal(giving(body, constants))


def test_a_constant_that_only_simplifying_computes(refusal):
    model = giving(
        "a = DequantizeLinear(q, s) y = Expand(a, n)",
        "int8[2] q = {1, 2}, float s = {1}, int64[2] n = {1100000000, 2}",
    )
    assert "2 GiB" in refusal(model)


def test_tflite_tensors_that_all_point_at_one_long_name(refusal):
    class Shared:
        """Packs a table once, however many lists have it."""

        def __init__(self, record):
            self.record, self.place = record, None

        def Pack(self, builder):
            self.place = self.place or self.record.Pack(builder)
            return self.place

    model = Model(op("RELU", data(1)))
    model.root.subgraphs[0].tensors += [Shared(table("Tensor", name="x" * MIB))] * 10_000
    assert "damaged" in refusal(model.content())


def test_a_sparse_tflite_tensor_with_no_data(refusal):
    size = 30_000
    levels = [table("DimensionMetadata", format=schema.DimensionType.DENSE, denseSize=size)] * 2
    sparsity = table("SparsityParameters", traversalOrder=[0, 1], dimMetadata=levels)
    weights = constant([1], np.int8, fields={"shape": [size, size], "sparsity": sparsity})
    assert "damaged" in refusal(Model(op("ADD", data(1), op("CAST", weights))).content())


def test_a_zero_point_far_outside_its_type(refusal):
    wild = data(1, dtype=np.uint8, scale=1, zero_point=(1 << 22) + 1)
    assert "zero points within 4194304 of 0" in refusal(Model(op("DEQUANTIZE", wild)).content())


def test_options_of_a_custom_tflite_operator(refusal):
    boxes = op("TFLite_Detection_PostProcess", *[data(1, 1, 4)] * 3, using=bytes(32769))
    assert "the limit is 32768" in refusal(Model(boxes).content())


def test_sections_of_a_context_binary(refusal, tmp_path):
    header = b"QCTX\r\n\x1a\n" + struct.pack("<IIQQ", 1, 100_000_000, 4 * GIB, 0)
    assert "more than 16384 sections" in refusal(sparse_file(tmp_path / "m.qctx", 4 * GIB, header))


@pytest.fixture
def described(tmp_path):
    """A classifier with these lines in its description, and these files beside it."""

    def write(lines, **files):
        (tmp_path / "m.onnx").write_bytes(giving("y = Relu(x)"))
        (tmp_path / "m.modelinfo").write_text(f"[qtiqnn]\n{lines}\n")
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return tmp_path / "m.onnx"

    return write


def test_size_of_a_description(described, refusal, tmp_path):
    model = described("")
    os.truncate(tmp_path / "m.modelinfo", 16 * MIB + 1)
    assert "the limit for such a file is 16 MiB" in refusal(model)


def test_size_of_an_input_list(described, refusal, tmp_path):
    listed = sparse_file(tmp_path / "list", 256 * MIB + 1)
    message = refusal(described(""), "--input_list", listed, command=("run", "--model"))
    assert "the limit for such a file is 256 MiB" in message


def test_size_of_an_input(described, refusal):
    assert "from 1 to 65536" in refusal(described("input-size=65537x1"))


def test_labels_in_a_description(described, refusal):
    assert "more than 1000000 names" in refusal(described("labels=" + "a," * 1_000_000 + "a"))


DOUBLING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "a\n" * 1_000_001, "more than 1000000 lines"),
        (lambda: '{"1000000": "cat"}', "from 0 to 999999"),
        (lambda: '["cat"' + " " * 4 * MIB + "]", "the limit is 4 MiB"),
        (lambda: "names: " + "[" * 66 + "]" * 66, "nested more than 64 deep"),
        (lambda: "names: &all [*all]", "nested more than 64 deep"),
        (lambda: DOUBLING + "names: [a]", "aliases stand for more than 8 MiB"),
    ],
    ids=["lines", "number", "size", "depth", "cycle", "aliases"],
)
def test_label_files(text, message, described, refusal, tmp_path):
    model = described("labels-file=labels", labels=text())
    assert message in refusal(model, "-o", tmp_path / "m.qctx", command=("compile",))


@pytest.mark.parametrize(
    ("config", "header_size", "message"),
    [
        (lambda: "[" * MIB, 2, "nested more than 64 deep"),
        (lambda: '{"a": [' + "{}," * 300_000 + '{}], "model_type": "other"}', 2, '"other" cannot'),
        (lambda: '{"model_type": "resnet"}', 4 * MIB + 1, "the limit is 4 MiB"),
    ],
    ids=["depth", "many_objects", "header"],
)
def test_hub_folders(config, header_size, message, refusal, tmp_path):
    (tmp_path / "config.json").write_text(config())
    sparse_file(tmp_path / "model.safetensors", 5 * MIB, struct.pack("<Q", header_size) + b"{}")
    assert message in refusal(tmp_path)


def test_size_of_a_safetensors_file(refusal, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "resnet"}')
    sparse_file(tmp_path / "model.safetensors", 16 * GIB + 1, struct.pack("<Q", 2) + b"{}")
    assert "the limit for such a file is 16384 MiB" in refusal(tmp_path)
