"""qtiqnn quantize on small models, against arithmetic and ONNX Runtime's float results."""

import json

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto
from onnx.helper import make_node
from PIL import Image

from tests.small_models import save, tensor


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def floats(values):
    return np.array(values, np.float32)


def sqnr(exact, approximate):
    return 10 * np.log10(np.sum(exact**2) / np.sum((exact - approximate) ** 2))


def encoding(described):
    [scale], [zero_point] = (described["quantization"][key] for key in ("scales", "zero_points"))
    return described["type"], pytest.approx(scale, rel=1e-5), zero_point


class Workshop:
    """A folder with model.onnx, whose input is x and whose output is y, and samples for it."""

    def __init__(self, qtiqnn, folder):
        self.folder = folder
        self.command = lambda *words, **options: qtiqnn(*words, cwd=folder, **options)

    def model(self, nodes, constants, samples):
        self.samples = floats(samples)
        inputs = [tensor("x", self.samples.shape[1:])]
        save(self.folder / "model.onnx", nodes, inputs, [tensor("y", None)], constants)
        self.write_list("list", self.samples)

    def write_list(self, name, samples):
        for index, sample in enumerate(samples):
            floats(sample).tofile(self.folder / f"{name}{index}.raw")
        (self.folder / name).write_text("".join(f"{name}{i}.raw\n" for i in range(len(samples))))

    def attempt(self, flags="", overrides=None, calibration="list"):
        if overrides is not None:
            (self.folder / "overrides.json").write_text(json.dumps(overrides))
            flags += " --overrides overrides.json"
        flags += f" --threads 1 --calibration {calibration}"
        line = f"quantize model.onnx -o out.qctx --json {flags}"
        return self.command(*line.split(), check=False)

    def quantize(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 1
        assert not (self.folder / "out.qctx").exists()
        return done.stderr

    def info(self):
        return json.loads(self.command("info", "out.qctx", "--json").stdout)

    def exact(self):
        session = onnxruntime.InferenceSession(self.folder / "model.onnx")
        return np.stack([session.run(None, {"x": sample})[0].ravel() for sample in self.samples])

    def results(self, inputs="list"):
        folders = self.command("run", "--model", "out.qctx", "--input_list", inputs).stdout.split()
        return np.stack([np.fromfile(self.folder / each / "y.raw", np.float32) for each in folders])

    def sqnr(self, *arguments, **options):
        self.quantize(*arguments, **options)
        return sqnr(self.exact(), self.results())


@pytest.fixture
def shop(qtiqnn, tmp_path):
    return Workshop(qtiqnn, tmp_path)


def two_layers(shop, gains=1, samples=None):
    """Two convolutions around a ReLU. The second undoes the first's `gains` for each channel."""
    gains = floats(np.broadcast_to(gains, 8))
    shop.model(
        [
            make_node("Conv", ["x", "w1", "b1"], ["sums"], "first", pads=[1] * 4),
            make_node("Relu", ["sums"], ["inner"], "rectify"),
            make_node("Conv", ["inner", "w2", "b2"], ["y"], "second"),
        ],
        {
            "w1": normal(8, 4, 3, 3, seed=1) * gains[:, None, None, None],
            "b1": normal(8, seed=2) * gains,
            "w2": normal(5, 8, 1, 1, seed=3) / gains[:, None, None],
            "b2": normal(5, seed=4),
        },
        normal(4, 1, 4, 12, 12) if samples is None else samples,
    )


def product(shop, weights, samples, bias=None):
    bias = np.zeros(len(weights)) if bias is None else bias
    node = make_node("Gemm", ["x", "w", "b"], ["y"], "product", transB=1)
    shop.model([node], {"w": floats(weights), "b": floats(bias)}, samples)


def layer(report, name):
    [found] = [each for each in report["layers"] if each["name"] == name]
    return found


def test_the_report_tells_the_error_of_the_written_model(shop):
    two_layers(shop)
    report = shop.quantize()
    exact, results = shop.exact(), shop.results()
    [output] = report["outputs"]
    assert (report["samples"], output["name"], output["type"]) == (4, "y", "uint8")
    assert output["sqnr_db"] == pytest.approx(sqnr(exact, results), abs=0.1)
    assert output["sqnr_db"] > 30
    assert output["largest_error"] == pytest.approx(np.abs(exact - results).max(), rel=0.01)
    # Nothing is stored between a layer and its ReLU, and errors grow along the way.
    assert [each["name"] for each in report["layers"]] == ["second", "rectify"]
    text = shop.command(
        *["quantize", "model.onnx", "--input_list", "list", "-o", "out.qctx"]
    ).stdout
    assert f"SQNR {output['sqnr_db']:.1f} dB" in text


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", ("uint8", 4 / 255, 64)),
        ("--act_quantizer tf --act_bw 16", ("uint16", 4 / 65535, 16384)),
        ("--activation-range symmetric", ("uint8", 3 / 127, 128)),
    ],
)
def test_an_inputs_encoding_follows_its_range(shop, flags, expected):
    product(shop, [[1, 1]], [[[-1, 0.5]], [[2, 3]]])
    shop.quantize(flags)
    assert encoding(shop.info()["inputs"][0]) == expected


def test_enhanced_ranges_give_up_rare_values_for_less_error(shop):
    samples = np.random.default_rng(0).laplace(size=(2, 4096, 64))
    samples[0, 0, 0] = 60
    product(shop, normal(2, 64), samples)

    def error_of_input(flags):
        shop.quantize(flags)
        described = shop.info()["inputs"][0]["quantization"]
        [scale], [zero] = described["scales"], described["zero_points"]
        return np.sum((np.clip(np.rint(samples / scale), -zero, 255 - zero) * scale - samples) ** 2)

    assert error_of_input("--activation-range enhanced") < 0.9 * error_of_input("")


def stored_weights(shop, weights, flags, **options):
    """A product with the identity shows the weights as they were rounded."""
    identity = np.eye(len(weights[0]))
    # The second sample leaves room in the output for a weight that is rounded up.
    product(shop, weights, [identity, 2 * identity])
    shop.quantize(f"--activation-bits 16 {flags}", **options)
    return shop.results()[0].reshape(-1, len(weights)).T


WEIGHTS = np.array([[7, 3.4, -1.2, 0.3], [0.7, 0.34, -0.12, 0.03]])


@pytest.mark.parametrize(
    ("flags", "scales"),
    [
        ("", [[7 / 127], [0.7 / 127]]),
        ("--weight-bits 4", [[1], [0.1]]),
        ("--weight-bits 16", [[7 / 32767], [0.7 / 32767]]),
        ("--weight-bits 4 --per-tensor", 1),
        ("--weight-bits 4 --weight-range min-max", [[8.2 / 15], [0.82 / 15]]),
    ],
)
def test_weights_are_rounded_to_their_scales(shop, flags, scales):
    expected = np.rint(WEIGHTS / scales) * scales
    assert stored_weights(shop, WEIGHTS, flags) == pytest.approx(expected, abs=5e-4)


def test_enhanced_weights_have_less_error(shop):
    weights = normal(2, 256)
    plain, enhanced = (
        sqnr(weights, stored_weights(shop, weights, f"--weight-bits 4 --param_quantizer {method}"))
        for method in ("symmetric", "enhanced")
    )
    assert enhanced > plain + 0.5


@pytest.mark.parametrize(("bits", "expected"), [(32, [12.7, 0.33]), (8, [12.7, 0.3])])
def test_a_bias_has_the_width_asked_for(shop, bits, expected):
    product(shop, [[1], [1]], [[[0]], [[1]]], bias=[12.7, 0.33])
    shop.quantize(f"--activation-bits 16 --bias-bits {bits}")
    assert shop.results()[0] == pytest.approx(expected, abs=1e-3)


def test_a_channel_with_almost_no_weights_keeps_its_bias(shop):
    product(shop, [[1], [1e-9]], [[[0]], [[1]]], bias=[0, 1])
    shop.quantize()
    assert shop.results() == pytest.approx(floats([[0, 1], [1, 1]]), abs=1 / 255)


def test_bias_correction_removes_the_mean_error_of_rounded_weights(shop):
    product(shop, normal(4, 32), 3 + normal(2, 200, 32, seed=1), bias=normal(4))

    def mean_error(flags):
        shop.quantize(f"--weight-bits 4 --activation-bits 16 {flags}")
        return np.abs((shop.results() - shop.exact()).reshape(-1, 4).mean(0)).max()

    assert mean_error("--correct-biases") < 0.01 < 0.5 < mean_error("")


@pytest.mark.parametrize("flag", ["--equalize", "--algorithms cle"])
def test_equalisation_rescues_channels_of_very_different_sizes(shop, flag):
    two_layers(shop, gains=np.logspace(-2, 2, 8))
    assert shop.sqnr("--per-tensor") < 10
    assert shop.sqnr(f"--per-tensor {flag}") > 28


@pytest.mark.parametrize(
    ("flags", "types"),
    [
        ("--preserve-types", ["float32", "float32"]),
        ("--preserve-types y", ["uint8", "float32"]),
        ("--preserve_io_datatype x y", ["float32", "float32"]),
    ],
)
def test_preserved_inputs_and_outputs_keep_their_types(shop, flags, types):
    two_layers(shop)
    assert 30 < shop.sqnr(flags) < 50
    assert [shop.info()[side][0]["type"] for side in ("inputs", "outputs")] == types


def activations(**entries):
    return {"activation_encodings": {name: [entry] for name, entry in entries.items()}}


@pytest.mark.parametrize("name", ["inner", "rectify"])
def test_an_override_finds_a_tensor_by_its_name_or_its_layers(shop, name):
    two_layers(shop)
    report = shop.quantize(
        overrides=activations(
            x={"bitwidth": 8, "scale": 0.05, "offset": -100},
            y={"bitwidth": 16},
            **{name: {"bitwidth": 16, "min": 0, "max": 65.535}},
        )
    )
    assert encoding(layer(report, "rectify")) == ("uint16", 0.001, 0)
    info = shop.info()
    assert encoding(info["inputs"][0]) == ("uint8", 0.05, 100)
    assert [(each["name"], each["type"]) for each in info["outputs"]] == [("y", "uint16")]
    assert sqnr(shop.exact(), shop.results()) > 30


def test_overrides_can_leave_everything_in_float(shop):
    two_layers(shop)
    in_float = {"bitwidth": 32, "dtype": "float"}
    assert shop.sqnr(overrides=activations(x=in_float, inner=in_float, y=in_float)) > 100


@pytest.mark.parametrize("name", ["w", "product"])
def test_an_override_sets_each_channels_scale(shop, name):
    channels = [
        {"bitwidth": 8, "is_symmetric": "True", "scale": scale, "offset": -128}
        for scale in (2, 0.25)
    ]
    stored = stored_weights(
        shop, WEIGHTS + 0.1, "", overrides={"param_encodings": {name: channels}}
    )
    assert stored == pytest.approx(floats([[8, 4, -2, 0], [0.75, 0.5, 0, 0.25]]), abs=1e-3)


def test_an_override_finds_the_weights_of_a_convolution(shop):
    two_layers(shop)
    assert shop.sqnr(overrides={"param_encodings": {"w1": [{"bitwidth": 4}]}}) < shop.sqnr() - 8


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (activations(nowhere={"bitwidth": 8}), '"nowhere"'),
        ({"param_encodings": {"nowhere": [{"bitwidth": 8}]}}, '"nowhere"'),
        (activations(y={"bitwidth": 7}), "8 or 16"),
        (activations(y={"bitwidth": 8, "scale": 0, "offset": 0}), "above 0"),
        (activations(y={"bitwidth": 8, "min": 1}), "a min"),
        (
            {"param_encodings": {"w1": [{"bitwidth": 8, "min": 0, "max": 1}] * 3}},
            "8 output channels",
        ),
        ([], "neither"),
    ],
)
def test_a_wrong_override_is_refused(shop, overrides, words):
    two_layers(shop)
    assert words in shop.refusal(overrides=overrides)


def test_what_cannot_be_calibrated_is_refused(shop):
    product(shop, [[3e38]], [[[1]], [[2]]])
    assert 'layer "product" gives NaN or infinity' in shop.refusal()
    assert '"z"' in shop.refusal("--preserve-types z")
    shop.write_list("list", [[1], [np.nan]])
    assert 'sample 2 has NaN or infinity in input "x"' in shop.refusal()
    shop.write_list("list", [])
    assert "lists nothing" in shop.refusal()
    (shop.folder / "empty").mkdir()
    assert "no pictures" in shop.refusal(calibration="empty")
    assert "absent" in shop.refusal(calibration="absent")
    Image.new("RGB", (8, 8)).save(shop.folder / "empty/picture.gif")
    assert "no pictures in JPEG" in shop.refusal(calibration="empty")
    assert "convert it" in shop.refusal(calibration="empty/picture.gif")


@pytest.mark.parametrize(("output", "cause"), [("list", "is an input"), ("no/out", "no folder no")])
def test_an_output_that_cannot_be_is_refused_first(shop, output, cause):
    product(shop, [[1]], [[[1]]])
    words = ["quantize", "model.onnx", "--calibration", "list", "-o", output]
    assert cause in shop.command(*words, check=False).stderr
    assert (shop.folder / "list").read_text() == "list0.raw\n"


def test_a_float_model_may_cast_its_input_from_bytes(shop):
    nodes = [
        make_node("Cast", ["x"], ["real"], to=TensorProto.FLOAT),
        make_node("MatMul", ["real", "w"], ["y"]),
    ]
    inputs = [tensor("x", [128, 2], TensorProto.UINT8)]
    save(shop.folder / "model.onnx", nodes, inputs, [tensor("y", None)], {"w": normal(2, 3)})
    pixels = np.arange(256).reshape(128, 2)
    shop.write_list("list", [pixels])
    shop.quantize()
    assert sqnr((pixels @ normal(2, 3)).ravel(), shop.results()[0]) > 35


@pytest.mark.parametrize("mask", [-100, -1e4, -np.inf])
def test_a_mask_before_a_softmax_takes_none_of_its_steps(shop, mask):
    shop.model(
        [
            make_node("Add", ["x", "mask"], ["masked"]),
            make_node("Transpose", ["masked"], ["turned"]),
            make_node("Softmax", ["turned"], ["y"]),
        ],
        {"mask": np.tril(np.full((8, 8), mask, np.float32), -1)},
        normal(4, 8, 8),
    )
    assert shop.sqnr() > 30


def test_a_padding_of_minus_infinity_before_a_maximum_is_taken(shop):
    shop.model(
        [
            make_node("Pad", ["x", "pads", "lowest"], ["padded"]),
            make_node("MaxPool", ["padded"], ["y"], kernel_shape=[2, 2]),
        ],
        {"pads": np.array([0, 0, 0, 0, 0, 0, 1, 1]), "lowest": floats(-np.inf)},
        normal(2, 1, 3, 8, 8),
    )
    assert shop.sqnr() > 35


def test_arithmetic_on_indices_stays_whole(shop):
    shop.model(
        [
            make_node("ArgMax", ["x"], ["best"], axis=1, keepdims=0),
            make_node("Cast", ["best"], ["real"], to=TensorProto.FLOAT),
            make_node("Div", ["real", "two"], ["half"]),
            make_node("Floor", ["half"], ["y"]),
        ],
        {"two": floats(2)},
        [np.eye(2000)[::37]],
    )
    shop.quantize()
    assert shop.results()[0].tolist() == (np.arange(0, 2000, 37) // 2).tolist()


@pytest.mark.parametrize("placing", ["Mul", "ScatterND"])
def test_a_head_with_no_concatenation_keeps_its_scores_too(shop, placing):
    nodes = {
        "Mul": [make_node("Mul", ["shares", "sizes"], ["y"])],
        "ScatterND": [
            make_node("Gather", ["shares", "rows"], ["box_shares"]),
            make_node("Mul", ["box_shares", "size"], ["boxes"]),
            make_node("ScatterND", ["shares", "places", "boxes"], ["y"]),
        ],
    }
    constants = {
        "sizes": floats([[640], [640], [1]]),
        "size": floats(640),
        "rows": np.array([0, 1]),
        "places": np.array([[0], [1]]),
    }
    shop.model(
        [make_node("Sigmoid", ["x"], ["shares"]), *nodes[placing]], constants, normal(2, 3, 50)
    )
    assert "widened to 16 bits" in shop.quantize()["notes"][0]
    assert np.abs(shop.results() - shop.exact()).reshape(2, 3, 50)[:, 2].max() < 0.02


def test_an_output_that_is_mostly_noise_is_pointed_out(shop):
    two_layers(shop, gains=np.logspace(-2, 2, 8))
    assert 'Output "y" is far from' in shop.quantize("--per-tensor")["notes"][-1]


def test_a_quantised_model_is_refused(shop):
    two_layers(shop)
    shop.quantize()
    (shop.folder / "out.qctx").replace(shop.folder / "model.onnx")
    assert "already quantised" in shop.refusal()


def test_samples_are_spread_evenly_and_shared_between_paths(shop):
    product(shop, [[1]], np.arange(20).reshape(20, 1, 1))
    shop.write_list("other", [[-8]])
    assert shop.quantize("--calibration other --samples 3")["samples"] == 3
    # The middles of the list's halves are 5 and 15.
    assert encoding(shop.info()["inputs"][0]) == ("uint8", 23 / 255, round(8 * 255 / 23))


@pytest.mark.parametrize(("reach", "kind"), [(640, "uint16"), (1e6, "float32")])
def test_a_head_keeps_its_scores_beside_its_boxes(shop, reach, kind):
    cells = np.linspace(0, reach / 8, 4 * 8400, dtype=np.float32).reshape(1, 4, 8400)
    shop.model(
        [
            make_node("Conv", ["x", "w_boxes"], ["offsets"]),
            make_node("Add", ["offsets", "cells"], ["placed"]),
            make_node("Mul", ["placed", "stride"], ["boxes"]),
            make_node("Conv", ["x", "w_scores"], ["logits"]),
            make_node("Sigmoid", ["logits"], ["scores"]),
            make_node("Concat", ["boxes", "scores"], ["y"], "head", axis=1),
        ],
        {
            "w_boxes": normal(4, 8, 1) / 4,
            "w_scores": normal(80, 8, 1) / 2,
            "cells": cells,
            "stride": floats(8),
        },
        normal(2, 1, 8, 8400),
    )
    report = shop.quantize()
    [output], [note] = report["outputs"], report["notes"]
    assert (output["shape"], output["type"]) == ([1, 84, 8400], kind)
    assert '"head"' in note
    errors = np.abs(shop.results() - shop.exact()).reshape(2, 84, 8400)
    assert errors[:, 4:].max() < 0.04
    # An 8-bit box would be up to reach / 510 off at each step of its arithmetic.
    assert errors[:, :4].max() < reach / 640


def test_an_inner_concatenation_is_widened_only_as_a_last_resort(shop):
    for gain, kind in [(10, "uint8"), (1000, "uint16")]:
        shop.model(
            [
                make_node("Mul", ["x", "gain"], ["large"]),
                make_node("Concat", ["x", "large"], ["both"], "join", axis=1),
                make_node("MatMul", ["both", "w"], ["y"]),
            ],
            {"gain": floats(gain), "w": floats(np.eye(8, 4))},
            normal(2, 50, 4),
        )
        assert layer(shop.quantize(), "join")["type"] == kind
    assert sqnr(shop.exact(), shop.results()) > 25


@pytest.mark.parametrize(("loudness", "kind"), [(1, "uint8"), (100, "uint16")])
def test_a_loud_channel_before_a_depthwise_layer_gets_16_bits(shop, loudness, kind):
    gains = floats([loudness, 1, 1, 1]).reshape(4, 1, 1, 1)
    shop.model(
        [
            make_node("Conv", ["x", "w1"], ["sums"]),
            make_node("HardSwish", ["sums"], ["uneven"], "first"),
            make_node("Conv", ["uneven", "w2"], ["y"], group=4),
        ],
        {"w1": normal(4, 8, 1, 1) * gains, "w2": normal(4, 1, 3, 3, seed=1) / gains},
        normal(4, 1, 8, 12, 12),
    )
    assert layer(shop.quantize(), "first")["type"] == kind
    assert sqnr(shop.exact(), shop.results()) > 25


def test_quiet_channels_before_a_depthwise_layer_are_made_louder(shop):
    def quality(loudness):
        gains = floats([loudness, 1, 1, 1]).reshape(4, 1, 1, 1)
        shop.model(
            [
                make_node("Conv", ["x", "w1"], ["uneven"]),
                make_node("Conv", ["uneven", "w2"], ["y"], group=4),
            ],
            {"w1": normal(4, 8, 1, 1) * gains, "w2": normal(4, 1, 3, 3, seed=1) / gains},
            normal(4, 1, 8, 12, 12),
        )
        assert shop.quantize()["notes"] == []
        return sqnr(shop.exact(), shop.results())

    # An eighth of the steps would cost 18 dB.
    assert quality(8) > quality(1) - 4


def test_an_activations_input_spends_no_steps_where_it_is_flat(shop):
    shop.model(
        [
            make_node("MatMul", ["x", "w"], ["sums"], "product"),
            make_node("HardSwish", ["sums"], ["y"]),
        ],
        {"w": floats([[1]])},
        [np.linspace(-100, 2.1, 1000)[:, None]],
    )
    # Hard swish is 0 below -3.
    assert layer(shop.quantize(), "product")["quantization"]["scales"] == [
        pytest.approx(5.1 / 255, rel=0.03)
    ]


def test_a_score_can_be_higher_than_any_in_the_calibration(shop):
    shop.model(
        [make_node("MatMul", ["x", "w"], ["logit"]), make_node("Sigmoid", ["logit"], ["y"])],
        {"w": floats([[3], [-3]])},
        [[[0, 1]], [[1, 1]]],
    )
    shop.quantize()
    shop.write_list("object", [[1, 0]])
    assert shop.results("object").item() == pytest.approx(1 / (1 + np.exp(-3)), abs=0.01)


def red_channel(shop, batch=1):
    """The output's range shows the brightest first channel that the calibration saw."""
    weights = floats([1, 0, 0]).reshape(1, 3, 1, 1)
    shop.model(
        [make_node("Conv", ["x", "w"], ["y"])], {"w": weights}, np.zeros((1, batch, 3, 8, 8))
    )
    (shop.folder / "pictures").mkdir()
    (shop.folder / "pictures/notes.txt").write_text("Not a picture.\n")
    for name, colour in {"a": (51, 0, 10), "b": (102, 0, 20), "c": (20, 0, 30)}.items():
        Image.new("RGB", (32, 16), colour).save(shop.folder / f"pictures/{name}.png")


@pytest.mark.parametrize(
    ("path", "flags", "brightest"),
    [
        ("pictures", "", 102 / 255),
        ("pictures/a.png", "--pixel-std 1", 51),
        ("pictures", "--pixel-std 1 --channel-order bgr", 30),
        ("pictures", "--pixel-std 1 --pad-value 200", 200),
        ("pictures", "--pixel-std 1 --pad-value 200 --resize stretch", 102),
    ],
)
def test_pictures_are_preprocessed_as_the_flags_say(shop, path, flags, brightest):
    red_channel(shop)
    [output] = shop.quantize(flags, calibration=path)["outputs"]
    assert encoding(output) == ("uint8", brightest / 255, 0)


def test_pictures_fill_a_batch(shop):
    red_channel(shop, batch=2)
    report = shop.quantize("--pixel-std 1 --channel-order bgr", calibration="pictures")
    assert (report["samples"], encoding(report["outputs"][0])) == (2, ("uint8", 30 / 255, 0))


def test_the_file_has_the_description_and_takes_any_pixel(shop):
    red_channel(shop)
    (shop.folder / "labels").write_text("red\n")
    (shop.folder / "model.modelinfo").write_text(
        "[qtiqnn]\npixel-mean=55\npixel-std=2\nlabels-file=labels\n"
    )
    shop.quantize("--resize crop", calibration="pictures")
    info = shop.info()
    assert encoding(info["inputs"][0]) == ("uint8", 0.5, 55)
    assert info["packed_for"] == []
    assert info["description"] == {
        "pixel-mean": [55] * 3,
        "pixel-std": [2] * 3,
        "resize": "crop",
        "labels": ["red"],
    }


def test_a_video_is_read_in_its_own_colours_and_sampled_evenly(shop):
    red_channel(shop)
    frames = b"".join(b"FRAME\n" + bytes([16 + 20 * i] * 64 + [128] * 32) for i in range(10))
    (shop.folder / "grey.y4m").write_bytes(b"YUV4MPEG2 W8 H8 F25:1 Ip A1:1 C420jpeg\n" + frames)
    report = shop.quantize("--pixel-std 1 --samples 2", calibration="grey.y4m")
    # Frames 2 and 7, whose luma runs from 16 to 235.
    assert encoding(report["outputs"][0]) == ("uint8", 140 / 219, 0)


def test_further_inputs_take_what_the_description_says(shop):
    red_channel(shop)
    save(
        shop.folder / "model.onnx",
        [
            make_node("ReduceMax", ["x"], ["peak"], keepdims=0),
            make_node("Add", ["peak", "state"], ["total"], "count"),
            make_node("Mul", ["peak", "width"], ["y"]),
        ],
        [tensor("x", [1, 3, 8, 8]), tensor("state", [1]), tensor("width", [1])],
        [tensor("y", [1]), tensor("total", [1])],
    )
    assert '"state"' in shop.refusal(calibration="pictures")
    (shop.folder / "model.modelinfo").write_text(
        "[qtiqnn]\npixel-std=1\ninputs=state=previous:total; width=frame-width\n"
    )
    report = shop.quantize(calibration="pictures")
    assert encoding(layer(report, "count")) == ("uint8", (51 + 102 + 30) / 255, 0)
    assert [each["type"] for each in shop.info()["inputs"]] == ["uint8", "float32", "float32"]
    assert [each["type"] for each in report["outputs"]] == ["float32", "float32"]


def test_a_quantised_graph_is_cut_and_laid_out(shop):
    two_layers(shop)
    shop.write_list("list", shop.samples.transpose(0, 1, 3, 4, 2))
    exact = shop.exact().reshape(4, 5, 12, 12).transpose(0, 2, 3, 1).reshape(4, -1)
    report = shop.quantize("--outputs inner,y --input-layout x=NHWC --output-layout y=NHWC")
    shapes = [(each["name"], each["shape"]) for each in report["outputs"]]
    assert shapes == [("inner", [1, 8, 12, 12]), ("y", [1, 12, 12, 5])]
    nhwc = shop.results()
    assert sqnr(exact, nhwc) > 30

    (shop.folder / "out.qctx").replace(shop.folder / "nhwc.qctx")
    shop.command("compile", "nhwc.qctx", "-o", "out.qctx", "--output-layout", "y=NHWC:NCHW")
    assert encoding(shop.info()["outputs"][1]) == encoding(report["outputs"][1])
    nchw = shop.results().reshape(4, 5, 12, 12)
    assert np.array_equal(nchw.transpose(0, 2, 3, 1).reshape(4, -1), nhwc)
