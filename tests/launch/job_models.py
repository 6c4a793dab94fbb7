"""A tiny model for each job, whose results follow from a frame's colour: red, green or blue."""

from tests import onnx_text

COLORS = ["red", "green", "blue"]
# In the model's 32x32 pixels, which a frame is stretched to.
BOX = [8, 8, 24, 24]

MEANS = "means = ReduceMean <axes = [2, 3], keepdims = 0> (images)"
GRAPHS = {
    "detector": f"""(float[1,3,32,32] images)
        => (float[1,1,4] boxes, float[1,1] scores, float[1,1] class_idx) {{
        {MEANS}
        scores = ReduceMax <axes = [1]> (means)
        best = ArgMax <axis = 1> (means)
        class_idx = Cast <to = 1> (best)
        corners = Constant <value = float[1,1,4] {{{",".join(map(str, BOX))}}}> ()
        one = Sign(scores)
        boxes = Mul(corners, one)
    }}""",
    "classifier": f"(float[1,3,32,32] images) => (float[1,3] means) {{ {MEANS} }}",
    "segmenter": "(float[1,3,32,32] images) => (float[1,3,32,32] map) { map = Relu(images) }",
    "poser": f"""(float[1,3,32,32] images) => (float[1,1,17,3] joints) {{
        {MEANS}
        most = ReduceMax <axes = [1]> (means)
        one = Sign(most)
        points = Constant <value = float[1,1,17,3] {{
            {",".join(f"{0.1 + k / 20},{0.3 + k % 2 * 0.4},0.9" for k in range(17))}}}> ()
        joints = Mul(points, one)
    }}""",
}
DECODERS = {
    "detector": "boxes",
    "classifier": "classification",
    "segmenter": "segmentation",
    "poser": "movenet",
}


def save_models(folder):
    for name, graph in GRAPHS.items():
        model, _ = onnx_text.build(17, graph)
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
        labels = "person" if name == "poser" else ",".join(COLORS)
        (folder / f"{name}.modelinfo").write_text(
            f"[qtiqnn]\nresize=stretch\npixel-std=255\ndecoder={DECODERS[name]}\nlabels={labels}\n"
        )
    return {name: folder / f"{name}.onnx" for name in GRAPHS}
