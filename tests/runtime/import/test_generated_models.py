"""Forms that ONNX's own test data lacks, written in ONNX's text syntax."""

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from tests.conftest import skip_unless
from tests.onnx_text import build, save

CNN_BLOCK = """
    (float[1,4,11,9] x, float[8,4,3,3] w1, float[8] wscale, float[8] wbias, float[8] wmean,
     float[8] wvar, float[8,1,3,3] w2, float[8,8,1,1] w3, float[5,8] w4, float[5] wb) => (float y) {
        a = Conv<strides=[2,2], auto_pad="SAME_UPPER">(x, w1)
        variance = Exp(wvar)
        b = BatchNormalization(a, wscale, wbias, wmean, variance)
        c = HardSwish(b)
        d = Conv<group=8, dilations=[2,1], pads=[2,1,2,1]>(c, w2)
        pooled = GlobalAveragePool(d)
        squeezed = Conv(pooled, w3)
        gate = HardSigmoid(squeezed)
        e = Mul(d, gate)
        f = Add(e, c)
        g = MaxPool<kernel_shape=[3,3], strides=[2,2], ceil_mode=1>(f)
        h = ReduceMean<axes=[2,3], keepdims=0>(g)
        y = Gemm<transB=1>(h, w4, wb)
    }"""

CASES = {
    "cnn_block": (14, CNN_BLOCK),
    "lstm_with_everything": (
        14,
        """(float[5,4,3] x, float[2,8,3] w, float[2,8,2] wr, float[2,16] wb, float[2,4,2] h,
            float[2,4,2] c, float[2,6] wp) => (float y, float yh, float yc, float z)
        <int32[4] lengths = {5,2,0,4}> {
            y, yh, yc = LSTM<hidden_size=2, direction="bidirectional", clip=0.9>(
                x, w, wr, wb, lengths, h, c, wp)
            z = LSTM<hidden_size=2, direction="bidirectional", input_forget=1,
                activations=["HardSigmoid", "LeakyRelu", "Tanh", "Sigmoid", "Elu", "Relu"],
                activation_alpha=[0.3, 0.1, 0.7], activation_beta=[0.4]>(x, w, wr)
        }""",
    ),
    "gru_and_rnn": (
        14,
        """(float[4,3,5] x, float[2,6,5] w, float[2,6,2] wr, float[2,12] wb, float[2,3,2] h,
            float[1,2,5] wv, float[1,2,2] wu, float[1,4] wc)
        => (float y, float yh, float z, float zh, float r, float rh) <int32[3] lengths = {4,1,3}> {
            y, yh = GRU<hidden_size=2, direction="bidirectional", clip=1.1>(
                x, w, wr, wb, lengths, h)
            z, zh = GRU<hidden_size=2, direction="bidirectional", linear_before_reset=1>(
                x, w, wr, wb, , h)
            r, rh = RNN<hidden_size=2, direction="reverse", activations=["Relu"]>(
                x, wv, wu, wc, lengths)
        }""",
    ),
    "three_spatial_axes": (
        19,
        """(float[2,4,5,6,7] x, float[6,2,2,3,2] w1, float[6,2,3,2,2] w2, float[4] wb)
        => (float y, float z) {
            a = Conv<group=2, pads=[1,0,2,0,1,1], dilations=[2,1,1], strides=[1,1,2]>(x, w1)
            b = AveragePool<kernel_shape=[2,3,2], pads=[1,0,1,0,2,1], count_include_pad=1>(a)
            y = ConvTranspose<group=2, strides=[2,1,3], pads=[1,0,0,0,1,2],
                              output_padding=[1,0,1]>(b, w2, wb)
            z = MaxPool<kernel_shape=[3,2,2], strides=[2,2,3], ceil_mode=1>(x)
        }""",
    ),
    "max_pool_indices_and_unpooling": (
        14,
        """(float[2,3,6,8] x) => (int64 i, int64 j, float y) {
            a, i = MaxPool<kernel_shape=[3,2], pads=[2,1,1,1], dilations=[2,1], strides=[1,2]>(x)
            b, j = MaxPool<kernel_shape=[2,3], storage_order=1>(x)
            c, k = MaxPool<kernel_shape=[2,2], strides=[2,2]>(x)
            y = MaxUnpool<kernel_shape=[2,2], strides=[2,2]>(c, k)
        }""",
    ),
    "regions_in_and_beyond_the_image": (
        16,
        """(float[2,3,9,11] x, float[4,4] corners) => (float y, float z, float m)
        <float[4,4] base = {0,0,18,14, 4,6,5,7, -6,-5,9,8, 15,9,30,25}, int64[4] on = {1,0,0,1}> {
            r = Add(base, corners)
            y = RoiAlign<output_height=2, output_width=3, spatial_scale=0.5>(x, r, on)
            z = RoiAlign<output_height=3, output_width=2, spatial_scale=0.5, sampling_ratio=2,
                         coordinate_transformation_mode="output_half_pixel">(x, r, on)
            m = RoiAlign<output_height=2, output_width=2, spatial_scale=0.5, mode="max">(x, r, on)
        }""",
    ),
    "narrow_integers_wrap": (
        14,
        """(float[40] x) => (int8 y, int16 z) <float wide = {120}, int8 step = {100}> {
            scaled = Mul(x, wide)
            bytes = Cast<to=3>(scaled)
            y = Add(bytes, step)
            words = Cast<to=5>(bytes)
            squares = Mul(words, words)
            z = Mul(squares, words)
        }""",
    ),
    "transformer_block": (
        20,
        """(float[1,6,8] x, float[8] wg, float[8] wb, float[8,24] wqkv, float[8,8] wo) => (float y)
        <int64[5] heads = {0,0,3,2,-1}, int64[3] flat = {1,6,8}, int64[1] first = {0}> {
            n = LayerNormalization(x, wg, wb)
            p = MatMul(n, wqkv)
            r = Reshape(p, heads)
            t = Transpose<perm=[2,0,3,1,4]>(r)
            q, k, v = Split<num_outputs=3>(t)
            s = Einsum<equation="...id,...jd->...ij">(q, k)
            a = Softmax(s)
            h = MatMul(a, v)
            h4 = Squeeze(h, first)
            u = Transpose<perm=[0,2,1,3]>(h4)
            m = Reshape(u, flat)
            o = MatMul(m, wo)
            g = Gelu<approximate="tanh">(o)
            y = Add(x, g)
        }""",
    ),
    "nodes_out_of_order": (
        13,
        "(float[4] x) => (float y) { y = Sub(b, a) b = Exp(a) unused = Log(b) a = Neg(x) }",
    ),
    "functions_with_attributes_and_optional_inputs": (
        18,
        """(float[2,5] x) => (float y, float z) <float low = {-0.1}> {
            y = local.Outer<slope=0.3>(x, low)
            z = local.Leak(x)
        }
        <domain: "local", opset_import: ["": 18, "local": 1]>
        Outer <slope> (x, low, high) => (y) {
            a = local.Leak<factor: float = @slope>(x)
            y = Clip(a, low, high)
        }
        <domain: "local", opset_import: ["": 18]>
        Leak <factor: float = 0.5> (x) => (y) { y = LeakyRelu<alpha: float = @factor>(x) }""",
    ),
    "if_on_a_shape": (
        16,
        """(float[2,3] x) => (float y) <int64 six = {6}> {
            count = Size(x)
            same = Equal(count, six)
            y = If(same) <then_branch = yes () => (float a) { a = Mul(x, outer) },
                          else_branch = no () => (float b) { b = Neg(x) }>
            outer = Exp(x)
        }""",
    ),
    "unbind_and_stack": (
        18,
        """(float[2,3,4] x) => (float y, float z) <int64 last = {-1}, int64 three = {3}> {
            rows = SplitToSequence<axis=1, keepdims=0>(x)
            row = SequenceAt(rows, last)
            more = SequenceInsert(rows, row)
            y = ConcatFromSequence<axis=-1, new_axis=1>(more)
            chunks = SplitToSequence<axis=2>(x, three)
            z = SequenceAt(chunks, last)
        }""",
    ),
    "uint8_channel_last_image": (
        13,
        """(uint8[1,6,7,3] x, float[4,3,3,3] w) => (float y) {
            f = Cast<to=1>(x)
            t = Transpose<perm=[0,3,1,2]>(f)
            y = Conv(t, w)
        }""",
    ),
    "double": (13, "(double[2,3] x, double[3,4] w) => (double y) { y = MatMul(x, w) }"),
    "one_spatial_axis": (
        19,
        """(float[2,4,9] x, float[6,2,3] w1, float[6,2,4] w2, float[6] wb) => (float y) {
            a = Conv<group=2, pads=[2,0], dilations=[2]>(x, w1)
            b = AveragePool<kernel_shape=[2], dilations=[2], pads=[1,1]>(a)
            y = ConvTranspose<group=3, strides=[2], pads=[1,0], output_padding=[1]>(b, w2, wb)
        }""",
    ),
    "transposed_convolution_to_a_size": (
        11,
        """(float[1,2,4,5] x, float[2,3,3,3] w) => (float y, float z) {
            y = ConvTranspose<strides=[2,2], auto_pad="SAME_LOWER">(x, w)
            z = ConvTranspose<strides=[2,2], output_shape=[8,10]>(x, w)
        }""",
    ),
    "lp_pools": (
        18,
        """(float[1,2,6,6] x) => (float y, float z) {
            y = LpPool<kernel_shape=[3,2], p=3, pads=[1,0,1,1], strides=[2,1]>(x)
            z = GlobalLpPool(x)
        }""",
    ),
    "upsample_7": (
        7,
        """(float[1,2,3,4] x) => (float y) {
            y = Upsample<mode="linear", scales=[1.0,1.0,2.0,1.5]>(x)
        }""",
    ),
    "resize_10": (
        10,
        """(float[1,2,10,7] x) => (float y) <float[4] s = {1,1,0.7,0.6}> { y = Resize(x, s) }""",
    ),
    "resize_as_tensorflow": (
        11,
        """(float[1,3,5,2] x) => (float y) <float[0] no = {}, int64[4] size = {1,7,8,2}> {
            y = Resize<coordinate_transformation_mode="tf_half_pixel_for_nn", nearest_mode="floor">
                (x, no, no, size)
        }""",
    ),
    "resize_19": (
        19,
        """(float[1,2,9,12] x) => (float y, float z)
        <int64[2] size = {5,5}, float[2] scale = {1.7,2.3}> {
            y = Resize<axes=[3,2], mode="linear", antialias=1,
                       keep_aspect_ratio_policy="not_smaller">(x, , , size)
            z = Resize<axes=[2,3], mode="linear",
                       coordinate_transformation_mode="half_pixel_symmetric">(x, , scale)
        }""",
    ),
    "resize_down_with_aligned_corners": (
        13,
        """(float[1,1,10,15] x) => (float y) <float[4] s = {1,1,0.5,0.2}> {
            y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(x, , s)
        }""",
    ),
    "resize_three_axes": (
        13,
        """(float[1,2,3,4,5] x) => (float y) <int64[5] size = {1,2,5,3,9}> {
            y = Resize<mode="linear">(x, , , size)
        }""",
    ),
    "pad_and_crop": (
        19,
        """(float[2,5,6] x) => (float y, float z, float c)
        <int64[4] p = {2,1,0,3}, int64[4] q = {-1,2,1,-3}, int64[2] axes = {-1,1},
         float value = {0.5}, int64[2] size = {3,8}> {
            y = Pad<mode="wrap">(x, p, , axes)
            z = Pad(x, q, value, axes)
            c = CenterCropPad<axes=[2,1]>(x, size)
        }""",
    ),
    "reductions_18": (
        18,
        """(float[2,3,4] x) => (float a, float b, float c, float d)
        <int64[2] axes = {-1,0}, float big = {500}> {
            a = ReduceL2(x, axes)
            b = ReduceMean<noop_with_empty_axes=1>(x)
            large = Mul(x, big)
            c = ReduceLogSumExp<keepdims=0>(large, axes)
            d = ReduceMax(x)
        }""",
    ),
    "uneven_split": (
        18,
        "(float[2,7] x) => (float a, float b, float c) { a,b,c = Split<axis=1, num_outputs=3>(x) }",
    ),
    "softmax_over_trailing_axes": (11, "(float[2,3,4] x) => (float y) { y = Softmax(x) }"),
    "normalizations_23": (
        23,
        """(float[2,6,3,4] x, float[6] wg, float[6] wb, float[3,4] ws) =>
        (float g, float r, float l, float p) {
            g = GroupNormalization<num_groups=3>(x, wg, wb)
            r = RMSNormalization<axis=2>(x, ws)
            l = LayerNormalization<axis=-2>(x, ws)
            p = LpNormalization<axis=1>(x)
        }""",
    ),
    "spatial_transformer": (
        20,
        """(float[2,3,5,6] x, float[2,2,3] theta) => (float y) <int64[4] size = {2,3,4,7}> {
            grid = AffineGrid(theta, size)
            y = GridSample<mode="linear", padding_mode="border">(x, grid)
        }""",
    ),
    "einsum": (
        12,
        """(float[2,3,4] a, float[4,5] b, float[2,5,5] c) => (float y, float z) {
            y = Einsum<equation="bij,jk,bkk->ib">(a, b, c)
            z = Einsum<equation="...j,jA->...A">(a, b)
        }""",
    ),
    "attention_with_shared_heads": (
        23,
        """(float[2,5,16] q, float[2,5,8] k, float[2,5,6] v) => (float y) {
            y = Attention<q_num_heads=4, kv_num_heads=2, is_causal=1>(q, k, v)
        }""",
    ),
    "attention_with_a_mask": (
        23,
        """(float[1,2,3,4] q, float[1,2,5,4] k, float[1,2,5,4] v, float[3,5] mask) => (float y) {
            y = Attention<scale=0.7>(q, k, v, mask)
        }""",
    ),
    "rotary_embedding": (
        23,
        """(float[1,2,3,8] x, float[4,4] wc, float[4,4] ws) => (float y, float z)
        <int64[1,3] at = {2,0,3}> {
            y = RotaryEmbedding(x, wc, ws, at)
            z = RotaryEmbedding<interleaved=1>(x, wc, ws, at)
        }""",
    ),
    "weights_standardised_by_batch_normalization": (
        15,
        """(float[1,2,5,5] x, float[1,3,18] w, float[3] wgain) => (float y)
        <float[3] bias = {0,0,0}, float[3] zeros = {0,0,0}, float[3] ones = {1,1,1},
         int64[4] shape = {3,2,3,3}> {
            s, mean, variance = BatchNormalization<training_mode=1>(w, wgain, bias, zeros, ones)
            kernel = Reshape(s, shape)
            y = Conv(x, kernel)
        }""",
    ),
    "batch_statistics_13": (
        13,
        """(float[2,3,4,5] x, float[3] wg, float[3] wb, float[3] wm, float[3] wv) =>
        (float y, float mean, float variance) {
            y, mean, variance, a, b = BatchNormalization<momentum=0.7>(x, wg, wb, wm, wv)
        }""",
    ),
    "fold_of_tiles": (
        18,
        """(float[2,18,8] x) => (float y, float z)
        <int64[2] image = {4,12}, int64[2] inner = {3,9}, int64[2] block = {2,3}> {
            y = Col2Im<strides=[2,3]>(x, image, block)
            z = Col2Im<strides=[2,3], pads=[1,1,0,2]>(x, inner, block)
        }""",
    ),
    "fold_of_overlapping_blocks": (
        18,
        """(float[2,18,12] x, float[1,8,12] v) => (float y, float z)
        <int64[2] image = {6,6}, int64[2] block = {3,2}, int64[3] volume = {3,3,4},
         int64[3] brick = {2,1,2}> {
            y = Col2Im<strides=[2,2], dilations=[1,2], pads=[1,2,0,1]>(x, image, block)
            z = Col2Im<strides=[1,2,1]>(v, volume, brick)
        }""",
    ),
    "activations_24": (
        24,
        "(float[9] x) => (float a, float b, float c) {a=Swish(x) b=Swish<alpha=1.7>(x) c=Mish(x)}",
    ),
}

# What ONNX Runtime does not run. ONNX's reference implementation is the oracle for these.
NEWEST_CASES = {
    "gated_activations": (
        29,
        """(float[9] a, float[9] b) => (float s, float g, float e, float l) {
            s = SwiGLU<alpha=1.5>(a, b)
            g = GeGLU(a, b)
            e = Expm1(a)
            l = Log1p(a)
        }""",
    ),
    "gemm_on_any_rank": (
        29,
        """(float[2,3,5] a, float[5] v, float[7,5] w, float[7] wb) => (float y, float z) {
            y = Gemm<transB=1, alpha=0.5, beta=2.0>(a, w, wb)
            z = Gemm<transB=1>(v, w)
        }""",
    ),
    "space_to_depth_28": (
        28,
        '(float[1,2,4,6] x) => (float y) { y = SpaceToDepth<blocksize=2, mode="CRD">(x) }',
    ),
    "attention_in_a_window": (
        25,
        """(float[1,1,4,3] q, float[1,1,4,3] k, float[1,1,4,3] v) => (float y)
        <bool[4,4] mask = {1,1,1,1, 0,0,0,0, 1,0,1,1, 1,1,1,1}> {
            y = Attention<left_window_size=1, right_window_size=1>(q, k, v, mask)
        }""",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_onnx_runtime(name, tmp_path, onnx_runtime, assert_outputs):
    model, inputs = build(*CASES[name])
    path = save(model, tmp_path)
    assert_outputs(path, inputs, onnx_runtime(path, inputs))


@pytest.mark.parametrize("name", NEWEST_CASES)
def test_matches_the_onnx_reference(name, tmp_path, assert_outputs):
    opset, text = NEWEST_CASES[name]
    skip_unless(opset <= onnx.defs.onnx_opset_version(), f"needs an onnx that knows opset {opset}")
    model, inputs = build(opset, text)
    oracle = ReferenceEvaluator(model)
    expected = dict(zip(oracle.output_names, oracle.run(None, inputs), strict=True))
    assert_outputs(save(model, tmp_path), inputs, expected)


def test_half_precision_is_computed_in_float32(tmp_path, assert_outputs):
    text = "(float16[3,40] x, float16[40,5] w) => (float16 y) { y = MatMul(x, w) }"
    model, inputs = build(13, text)
    weights = onnx.numpy_helper.to_array(model.graph.initializer[0])
    exact = inputs["x"].astype(np.float64) @ weights.astype(np.float64)
    # The output keeps its type, and so is rounded once.
    assert_outputs(save(model, tmp_path), inputs, {"y": exact.astype(np.float16)}, tolerance=1e-5)


def test_weights_may_be_bfloat16(tmp_path, assert_outputs):
    text = "(float[3,40] x, bfloat16[40,5] w) => (float y) { f = Cast<to=1>(w) y = MatMul(x, f) }"
    model, inputs = build(13, text)
    weights = onnx.numpy_helper.to_array(model.graph.initializer[0]).astype(np.float64)
    assert_outputs(save(model, tmp_path), inputs, {"y": inputs["x"] @ weights}, tolerance=1e-5)


FREE_SIZES = """
    (float[batch,3,height,width] x, float[4,3,3,3] w) => (float y)
    <int64[2] rest = {4,-1}, int64[1] two = {2}> {
        c = Conv<strides=[2,2]>(x, w)
        size = Shape<start=2>(x)
        half = Div(size, two)
        lead = Shape<end=2>(c)
        target = Concat<axis=0>(lead, half)
        r = Resize<mode="linear">(c, , , target)
        count = Shape<end=1>(x)
        shape = Concat<axis=0>(count, rest)
        y = Reshape(r, shape)
    }"""


def test_free_sizes_flow_through_shape_arithmetic(tmp_path, onnx_runtime, assert_outputs):
    model, inputs = build(18, FREE_SIZES, {"batch": 1, "height": 10, "width": 15})
    path = save(model, tmp_path)
    assert_outputs(path, inputs, onnx_runtime(path, inputs), "--input-size", "15x10")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            """(float[1,1,4,4] x) => (float y) <float[8] r={0,0,0,0,1,1,1,1}, float[4] s={1,1,2,2}>
            { y = Resize<coordinate_transformation_mode="tf_crop_and_resize">(x, r, s) }""",
            '"coordinate_transformation_mode" is tf_crop_and_resize',
        ),
        (
            """(float[1,1,7,9] x) => (float y) <float[4] s = {1,1,0.5,1}>
            { y = Resize<coordinate_transformation_mode="align_corners">(x, , s) }""",
            "align_corners for the fractional size 3.5",
        ),
        ("(float[2] x) => (bfloat16 y) { y = Cast<to=16>(x) }", "only weights may be bfloat16"),
        (
            "(float[2] x) => (float y) { s = Cast<to=7>(x) y = Reshape(x, s) }",
            'input "s" must be constant',
        ),
        (
            """(float[2,1,3] x, float[1,2,3] w, float[1,2,2] wr) => (float y)
            { y = RNN<hidden_size=2, activations=["ScaledTanh"]>(x, w, wr) }""",
            '"activations" is ScaledTanh',
        ),
        (
            """(float[1,4,5] x) => (float y) <int64[2] image = {3,3}, int64[2] block = {2,2}>
            { y = Col2Im(x, image, block) }""",
            "does not hold the blocks of its image",
        ),
    ],
)
def test_unsupported_form_is_refused_by_name(text, cause, tmp_path, run_model):
    model, inputs = build(18, text)
    done, _ = run_model(save(model, tmp_path), inputs, check=False)
    assert done.returncode == 1
    assert cause in done.stderr


class TestSizeThatDependsOnTheData:
    """ONNX Runtime's outputs are ours up to their counts."""

    DETECTOR = """(float[1,60,4] boxes, float[1,3,60] scores) => ({outputs})
        <int64[1] most = {{15}}, float[1] overlap = {{0.2}}, float[1] least = {{{least}}},
         int64 zero = {{0}}, int64 one = {{1}}, int64 two = {{2}}, int64[1] first = {{0}},
         int64[1] second = {{1}}, int64[1] last = {{-1}}, int64[1] four = {{4}},
         int64[2] column = {{-1,1}}> {{
            kept = NonMaxSuppression(boxes, scores, most, overlap, least)
            classes = Gather<axis=1>(kept, one)
            which = Gather<axis=1>(kept, two)
            picked = Gather<axis=1>(boxes, which)
            corners = Squeeze(picked, first)
            {tail}
        }}"""

    def detector(self, outputs, tail, least=0.5):
        return build(18, self.DETECTOR.format(outputs=outputs, tail=tail, least=least))

    @pytest.fixture
    def assert_padded(self, tmp_path, onnx_runtime, assert_outputs):
        def check(model, inputs, **axis_and_size):
            path = save(model, tmp_path)
            expected = onnx_runtime(path, inputs)
            for name, (axis, size) in axis_and_size.items():
                count = expected[name].shape[axis]
                widths = np.zeros((expected[name].ndim, 2), int)
                widths[axis, 1] = size - count
                expected[name] = np.pad(expected[name], widths)
                expected[f"{name}_count"] = np.array([count])
            assert_outputs(path, inputs, expected)

        return check

    @pytest.mark.parametrize("least", [-1.0, 0.7, 2.0])
    def test_reaches_the_end_of_a_detector(self, least, assert_padded):
        tail = """score = GatherND(scores, kept)
            score_column = Reshape(score, column)
            real_classes = Cast<to=1>(classes)
            class_column = Unsqueeze(real_classes, second)
            rows = Concat<axis=1>(corners, score_column, class_column)
            top = Slice(rows, first, four, first)
            turned = Transpose(rows)
            widest = ReduceMax<keepdims=0>(turned, first)"""
        model, inputs = self.detector("float rows, float top, float widest", tail, least)
        assert_padded(model, inputs, rows=(0, 45), top=(0, 4), widest=(0, 45))

    def test_padding_cannot_fail_the_execution(self, assert_padded):
        model, inputs = build(
            18,
            """(float[12] x) => (float y, int64 z)
            <float zero = {0}, bool[12] later = {0,1,1,1,1,1,1,1,1,1,1,1}, int64 shift = {13},
             int64 many = {100}> {
                positive = Greater(x, zero)
                mask = And(positive, later)
                places = NonZero(mask)
                from_end = Sub(places, shift)
                y = Gather(x, from_end)
                z = Div(many, places)
            }""",
        )
        assert_padded(model, inputs, y=(1, 12), z=(1, 12))

    @pytest.mark.parametrize(
        "tail",
        [
            "size = Shape(corners) y = Cast<to=1>(size)",
            "y = ReduceMean(corners, first)",
            "y = Softmax<axis=0>(corners)",
            "y = Concat<axis=0>(corners, corners)",
            "y = Slice(corners, first, last, first)",
            "y = Slice(corners, second, four, first)",
            "y = Gather(corners, zero)",
            "y = Reshape(corners, column)",
            "y = Squeeze(corners)",
            "c = Reshape(which, column) outer = Mul(c, which) y = Cast<to=1>(outer)",
            "again = NonMaxSuppression(boxes, scores, most) both = Add(kept, again) "
            "y = Cast<to=1>(both)",
        ],
    )
    def test_is_refused_where_padding_would_count(self, tail, tmp_path, run_model):
        model, inputs = self.detector("float y", tail)
        done, _ = run_model(save(model, tmp_path), inputs, check=False)
        assert done.returncode == 1
        assert "depends on the data" in done.stderr


class TestExternalData:
    @pytest.fixture(autouse=True)
    def saved(self, tmp_path, onnx_runtime):
        model, self.inputs = build(14, CNN_BLOCK)
        self.expected = onnx_runtime(model.SerializeToString(), self.inputs)
        (tmp_path / "model").mkdir()
        self.model = tmp_path / "model/model.onnx"
        self.data = tmp_path / "model/weights.bin"
        onnx.save(
            model, self.model, save_as_external_data=True, location=self.data.name, size_threshold=0
        )

    @pytest.fixture
    def refusal(self, run_model):
        def run():
            done, _ = run_model(self.model, self.inputs, check=False)
            assert done.returncode == 1
            assert "model.onnx" in done.stderr
            return done.stderr

        return run

    def set_property(self, key, value):
        model = onnx.load(self.model, load_external_data=False)
        for tensor in model.graph.initializer:
            next(entry for entry in tensor.external_data if entry.key == key).value = value
        self.model.write_bytes(model.SerializeToString())

    def test_is_read_from_beside_the_model(self, assert_outputs):
        assert_outputs(self.model, self.inputs, self.expected)

    def test_is_read_from_a_hugging_face_cache(self, tmp_path, assert_outputs):
        snapshot = tmp_path / "snapshots/revision"
        snapshot.mkdir(parents=True)
        (tmp_path / "blobs").mkdir()
        for blob, file in enumerate([self.model, self.data]):
            file.rename(tmp_path / f"blobs/{blob}")
            (snapshot / file.name).symlink_to(f"../../blobs/{blob}")
        assert_outputs(snapshot / self.model.name, self.inputs, self.expected)

    def test_is_read_from_beside_the_target_of_a_link(self, tmp_path, assert_outputs):
        (tmp_path / "current.onnx").symlink_to(self.model)
        assert_outputs(tmp_path / "current.onnx", self.inputs, self.expected)

    @pytest.mark.parametrize("way", ["parent", "absolute", "link"])
    def test_is_never_read_from_outside_the_folder(self, way, tmp_path, refusal):
        outside = self.data.rename(tmp_path / "model-weights.bin")
        if way == "link":
            self.data.symlink_to(outside)
        else:
            self.set_property("location", f"../{outside.name}" if way == "parent" else str(outside))
        assert "outside the model's folder" in refusal()

    def test_missing_file_is_named(self, refusal):
        self.data.unlink()
        assert "weights.bin" in refusal()

    def test_truncated_file_is_named(self, refusal):
        self.data.write_bytes(self.data.read_bytes()[:-1])
        assert '"weights.bin" is truncated' in refusal()

    @pytest.mark.parametrize("offset", [str(2**64 - 1), "-4", "four"])
    def test_wrong_offset_is_refused(self, offset, refusal):
        self.set_property("offset", offset)
        assert offset in refusal()
