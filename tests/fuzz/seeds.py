"""Small, sound inputs for each fuzz target. The models come from the importers' own tests."""

import importlib
import io
import json
import logging
import math
import struct
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tests import onnx_text
from tests.fuzz import text_seeds
from tests.fuzz.text_seeds import joined
from tests.tflite_models import Model, data, op, weights, with_metadata

# libFuzzer makes no input longer.
LONGEST = 16384
ONNX_CASES = Path("/usr/share/libonnx-testdata/data/node")

ULTRALYTICS = {
    **{"author": "Ultralytics", "task": "pose", "names": "{0: 'cat', 1: 'dog'}"},
    **{"kpt_shape": "[17, 3]", "imgsz": "[8, 8]", "args": "{'dynamic': True, 'nms': False}"},
}


def importer_tests(name):
    # Its folder has the name of a keyword.
    return importlib.import_module(f"tests.runtime.import.{name}")


def conformance_case(folder):
    """With its inputs of int64 as constants, since they are mostly shapes and axes."""
    model = onnx.load(folder / "model.onnx")
    for index, declared in enumerate(model.graph.input):
        is_list = declared.type.tensor_type.elem_type == onnx.TensorProto.INT64
        if index > 0 and (is_list or "resize" in folder.name or "suppression" in folder.name):
            tensor = onnx.load_tensor(folder / f"test_data_set_0/input_{index}.pb")
            tensor.name = declared.name
            model.graph.initializer.append(tensor)
    return model


def onnx_models():
    generated = importer_tests("test_generated_models")
    for name, case in (generated.CASES | generated.NEWEST_CASES).items():
        yield name, onnx_text.build(*case)[0]
    described, _ = onnx_text.build(
        13, "(float[1,3,H,W] x) => (float y) { y = Relu(x) }", {"H": 8, "W": 8}
    )
    onnx.helper.set_model_props(described, ULTRALYTICS)
    yield "ultralytics", described
    # ONNX Runtime's quantiser has much advice.
    logging.disable(logging.WARNING)
    onnxruntime.set_default_logger_severity(3)
    quantizing = importer_tests("test_quantized_onnx")
    for form in ("qdq_u8s8_channels", "qdq_u8u8", "qdq_u8s4_channels", "qoperator_s8s8"):
        for name in ("NETWORK", "ATTENTION"):
            with tempfile.TemporaryDirectory() as folder:
                path, _ = quantizing.quantized(getattr(quantizing, name), form, Path(folder))
                yield f"{name.lower()}_{form}", onnx.load(path)
    logging.disable(logging.NOTSET)
    for folder in sorted(ONNX_CASES.glob("*")):
        yield folder.name, conformance_case(folder)


def ep_context_seeds():
    """tests/fuzz/ep_context_target.cpp says what stands for a binary."""

    def context(name, given, made, **attributes):
        attributes |= {"source": "QNN", "partition_name": name}
        return onnx.helper.make_node("EPContext", given, made, name, **attributes)

    plain = onnx.helper.make_node
    forms = {
        "beside": [context("g", ["x"], ["y"], ep_cache_context="beside.bin", embed_mode=0)],
        "quantized": [
            plain("QuantizeLinear", ["x", "scale"], ["x/q"]),
            context("g", ["x/q"], ["y/q"], ep_cache_context="g <x_q >y_q"),
            plain("DequantizeLinear", ["y/q", "scale"], ["y"]),
        ],
        "chain": [
            context("g", ["x"], ["a", "b"], ep_cache_context="g <x >b >a\nh <a <b <x >y"),
            context("h", ["a", "b", "x"], ["y"], main_context=0),
        ],
    }
    x, y = (
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [2])] for name in "xy"
    )
    for name, nodes in forms.items():
        model = onnx.helper.make_model(onnx.helper.make_graph(nodes, name, x, y))
        yield name, model.SerializeToString()


def mediapipe_operators():
    def floats(*shape):
        return data(*shape, within=(0, 3))

    pool = struct.pack("10i", 1, 3, 2, 3, 2, *[0] * 5)
    pooled = op("MaxPoolingWithArgmax2D", floats(1, 5, 6, 2), using=pool, gives=[np.float32] * 2)
    size = {"output_height": 4, "output_width": 7}
    crop = size | {"left_rotation_idx": 1, "right_rotation_idx": 2, "subset_idxs": [0, 1, 2]}
    crop |= {"target_rotation_radians": 1.5, "scale_x": 1.5, "scale_y": 2.0}
    layer = [floats(1, 4, 6, 2), weights(3, 4, 3, 2), weights(3)]
    return [
        op("MaxUnpooling2D", *pooled, using=pool),
        op("Convolution2DTransposeBias", *layer, using=struct.pack("3i", 1, 2, 2)),
        op("Resampler", floats(1, 4, 5, 2), floats(1, 4, 5, 2)),
        op("TransformTensorBilinear", floats(1, 5, 6, 2), floats(1, 4, 4), using=size, version=2),
        op("TransformLandmarks", floats(1, 7, 3), floats(1, 4, 4), using=b"", version=2),
        op("Landmarks2TransformMatrix", floats(1, 5, 3), using=crop, version=2),
    ]


def tflite_seeds():
    cases = importer_tests("test_tflite_operators").CASES | {"mediapipe": mediapipe_operators()}
    for name, outputs in cases.items():
        for index, output in enumerate(outputs):
            yield f"{name}_{index}", Model(output).content()
    plain = Model(op("RELU", data(1, 4, 4, 3))).content()
    yield "metadata", with_metadata(plain, [127.5], [127.5], ["cat", "dog"])
    file = io.BytesIO(plain)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metadata.json", json.dumps(ULTRALYTICS))
    yield "ultralytics", file.getvalue()


def unit_shapes(convolution, norm, *shape):
    statistics = ("weight", "bias", "running_mean", "running_var")
    return {f"{convolution}.weight": shape} | {f"{norm}.{key}": shape[:1] for key in statistics}


def layer_shapes(name, *shape):
    return {f"{name}.weight": shape, f"{name}.bias": shape[:1]}


def detr_shapes():
    backbone = "model.backbone.conv_encoder.model"
    shapes = unit_shapes(f"{backbone}.conv1", f"{backbone}.bn1", 2, 3, 1, 1)
    shapes |= layer_shapes("model.input_projection", 4, 2, 1, 1)
    shapes["model.query_position_embeddings.weight"] = (3, 4)
    layer = "model.encoder.layers.0"
    squares = [f"{layer}.self_attn.{key}_proj" for key in ("q", "k", "v", "out")]
    squares += [f"{layer}.fc1", f"{layer}.fc2", "class_labels_classifier"]
    for name in squares + [f"bbox_predictor.layers.{index}" for index in range(3)]:
        shapes |= layer_shapes(name, 4, 4)
    for name in ("self_attn_layer_norm", "final_layer_norm"):
        shapes |= layer_shapes(f"{layer}.{name}", 4)
    return shapes | layer_shapes("model.decoder.layernorm", 4)


def hub_folder(config, preprocessor, dtype, shapes):
    """All the tensors share their bytes."""
    width = 4 if dtype == "F32" else 2
    header = {"__metadata__": {"format": "pt"}} | {
        name: {"dtype": dtype, "shape": shape, "data_offsets": [0, width * math.prod(shape)]}
        for name, shape in shapes.items()
    }
    texts = [json.dumps(part, separators=",:") for part in (config, preprocessor, header)]
    return joined(*texts, "<" * 256)


def safetensors_seeds():
    timm = unit_shapes("conv1", "bn1", 2, 3, 3, 3) | layer_shapes("fc", 3, 2)
    timm |= unit_shapes("layer1.0.conv1", "layer1.0.bn1", 2, 1, 3, 3)
    training = {"mean": [0.5], "std": [0.25], "input_size": [3, 8, 8]}
    config = {"architecture": "resnet18", "pretrained_cfg": training, "label_names": ["a", "b"]}
    yield "timm", hub_folder(config, {}, "BF16", timm)
    stem = "resnet.embedder.embedder"
    resnet = unit_shapes(f"{stem}.convolution", f"{stem}.normalization", 2, 3, 1, 1)
    preprocessor = {"image_mean": [0, 0, 0], "image_std": [1, 1, 1], "size": {"shortest_edge": 8}}
    config = {"model_type": "resnet", "hidden_act": "relu", "id2label": {"0": "a", "2": "b"}}
    resnet |= layer_shapes("classifier.1", 3, 2)
    yield "transformers", hub_folder(config, preprocessor, "F16", resnet)
    config = {"model_type": "detr", "encoder_attention_heads": 2, "backbone_config": {}}
    yield "detr", hub_folder(config, {"do_normalize": False}, "F32", detr_shapes())
    yield "whole_file", joined(json.dumps(config), "{}", "", "\2\0\0\0\0\0\0\0{}")


def write_seeds(folder, build):
    """Fills a folder in `folder` for each target."""
    seeds = {
        "onnx": ((name, model.SerializeToString()) for name, model in onnx_models()),
        "epcontext": ep_context_seeds(),
        "tflite": tflite_seeds(),
        "safetensors": safetensors_seeds(),
    } | {target: enumerate(texts) for target, texts in text_seeds.BY_TARGET.items()}
    for target, named in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for name, content in named:
            if len(content) <= LONGEST:
                stored = content.encode() if isinstance(content, str) else content
                (folder / target / str(name)).write_bytes(stored)
    subprocess.run([build / "tests/fuzz/fuzz-binary-seeds", folder], check=True)
