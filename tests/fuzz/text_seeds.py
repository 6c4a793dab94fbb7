"""Seeds for the targets that read text. tests/fuzz/targets.h says what their parts are."""


def joined(*parts):
    return "\n=====\n".join(parts)


LABELS = [
    "background\ncat\n\nhot dog\n",
    "0 cat\r\n2: hot dog\r\n",
    "n02121620 cat, true cat\nn07697537 ???\n\nThis is a note of quite a few words about it all.\n",
    "\ufeffcat\n猫\n".encode("utf-16-le"),
    '["cat", null, "hot dog"]',
    "{0: 'cat',\n 0x2: \"hot dog\"}",
    '{"0": ["n02121620", "cat"], "hot dog": 2}',
    '{"model_type": "vit", "id2label": {"0": "cat", "2": "hot dog"}}',
    "# pets\npath: &p ../pets\nnames:\n  0: cat\n  2: *p\n",
    '[{"id": 2, "color": "0x33CC99FF", "label": "hot dog"}, {"id": 0, "name": "cat"}]',
    '(structure)"hot-dog,id=(guint)0x02,color=(guint)0x33CC99FF,links=(guint)<0x1,0x5>;"\n',
    "id,name\n0,cat\n1,dog\n",
]

INPUT_LISTS = [
    "16.raw\n16.raw\n",
    "# outputs\n%scores\n8 b.raw\r\n\r\nx:=8 b.raw\n8 b.raw",
    "y:=4.raw x:=16.raw\n16.raw\t4.raw\n",
    '"8 b.raw" y:="8 b.raw"\n',
    "\ufeff16.raw\n".encode("utf-16-be"),
]

MODEL = "[qtiqnn]\nmodel=model.onnx\ninput-size=8x6\n"
AI_HUB_JSON = """{"model_files": [{"filename": "model.onnx",
 "inputs": [{"name": "image", "io_type": "image", "shape": [1, 3, 6, 8], "dtype": "uint8",
   "value_range": [-1, 1], "image_metadata": {"color_format": "bgr"}}],
 "outputs": [{"name": "boxes", "labels_file": "labels.txt"}]}]}"""
AI_HUB_YAML = """model_files:
  model.onnx:
    inputs:
      image: {shape: [1, 3, 6, 8], valueRange: {doubleR: {max: 2}}}
      state: {quantization_parameters: {scale: 0.5}}
"""

DESCRIPTIONS = [
    MODEL
    + "inputs=state=1,2\noutputs=boxes\ndecoder=yolo-end-to-end\nlabels-file=labels.txt\n"
    + "pixel-mean=1,2,3\npixel-std=255\nchannel-order=bgr\nresize=letterbox\npad-value=114\n"
    + "score-threshold=0.25\niou-threshold=0.5\nmax-detections=3\nbox-form=xywh\n",
    joined(
        MODEL + "inputs=state=previous:scores\noutputs=map\ndecoder=segmentation\n", AI_HUB_JSON
    ),
    joined(
        MODEL + "inputs=state=frame-width,input-height\noutputs=scores\nlabels=a,b\n", AI_HUB_YAML
    ),
    "# A comment\n[modelinfo]\nversion=1.0\ngroup-id=classification-generic-out\n"
    + "[image]\ndir=input\nranges=0,1;-1,1;0,255\n"
    + MODEL
    + "model-cpu=model.onnx\nmodel-htp=model.bin\ninputs=state=0\noutputs=scores\n"
    + "anchors=10,13,16,30\nkeypoint-shape=17,3\n",
]

PIPELINES = [
    joined(
        """# What it does.
@choice c=x y z
@parameter a="it's ${c}"  # help
@list b=cam
@each b in 640x480
  filesrc location=${b} name=s${b.index} ! video/x-raw,width=${b.width} ! mix.sink_${b.index}
@end
compositor name=mix ! bin.( queue ! tee name=t ) t. : fakesink dump="${a} \\" \\\\"
""",
        "",
    ),
    joined(
        "@set kind=two\nfile:///a.mp4 !\n@include part\n",
        "@parameter kind\n@if kind=two\nqueue .src ! \\\n fakesink\n@else\n@include main\n@end\n",
    ),
    """pipeline:
  eos: true
  elements:
    - {type: videotestsrc, name: source, num-buffers: 2, list: [1, [2, 3]]}
    - type: filter
      name: size
      video: &v {format: nv12, width: 64, framerate: 12.5, pixel_aspect_ratio: [1, 1]}
    - {type: filter, name: t, tensor: {type: UINT8, dimensions: [[1, 2]]}, add: [x=1]}
    - {type: filter, name: h, h264: {profile: main, set: {k: v}}}
    - {type: fakesink, name: end, stream: '$a "${b}" 5$'}
  links:
    - [source, size, t]
    - [t, h, end]
""",
]

SETTINGS = [
    """{"activation_encodings": {"x": [{"bitwidth": 8, "min": -1, "max": 2.5}],
 "sums": [{"bitwidth": 16, "is_symmetric": "True", "scale": 0.01, "offset": -32768}],
 "y": [{"dtype": "float"}]}}""",
    """{"param_encodings": {"b": [{"bitwidth": 32}], "v": [{"bitwidth": 4, "is_symmetric": false}],
 "w": [{"bitwidth": 8, "min": -2, "max": 2}, {"bitwidth": 8, "scale": 0.5, "offset": -3}]}}""",
    """{"graphs": [{"graph_names": ["main"], "vtcm_mb": 2, "O": 3, "finalize_config": {"P": 1}}],
 "devices": [{"soc_id": 35, "dsp_arch": "v68", "pd_session": "unsigned",
   "cores": [{"core_id": 0, "perf_profile": "burst", "rpc_control_latency": 100}]}]}""",
    """{"backend_extensions": {"config_file_path": "{\\"async\\": false}"}, // A comment
 "context_configs": {"context_priority": "high"}, "context": {"weight_sharing_enabled": true}}""",
]

# For an input of 64x64, whose three grids have 84 cells. A name may stand before a shape.
OUTPUTS = {
    "yolov8": ["6 84", "84 4, 84 3"],
    "yolo-end-to-end": ["9 6"],
    "yolo-obb": ["7 84", "9 7"],
    "yolov5": ["252 7", "3 8 8 7, 3 4 4 7, 3 2 2 7", "9 2, 9 2, 9 3"],
    "yolox": ["84 7"],
    "boxes": ["9 4, scores 9, classes 9", "9 5"],
    "ssd": ["9 4, 9, 9, 1", "1 9 7"],
    "nanodet": ["64 3, 64 32, 16 3, 16 32, 4 3, 4 32", "85 35"],
    "fastestdet": ["7 4 4"],
    "detr": ["logits 9 3, pred_boxes 9 4"],
    "rt-detr": ["9 7"],
    "yunet": [
        ", ".join(
            f"{name}_{stride} {(64 // stride) ** 2} {width}"
            for name, width in (("cls", 1), ("obj", 1), ("bbox", 4), ("kps", 10))
            for stride in (8, 16, 32)
        )
    ],
    "blazeface": ["224 16, 224 1"],
    "center-heatmap": ["1 8 8, 4 8 8, 10 8 8", "3 8 8, 12 8 8, 34 8 8, 17 8 8"],
    "yolo-pose": ["56 84", "9 57"],
    "heatmap-pose": ["17 16 16"],
    "posenet": ["17 5 5, 34 5 5, 32 5 5, 32 5 5"],
    "movenet": ["1 17 3", "6 56"],
    "landmarks": ["21 3, 1", "63"],
    "yolo-seg": ["10 84, 4 16 16", "9 10, 4 16 16"],
    "segmentation": ["3 16 16", "16 16"],
    **{name: ["1 16 16"] for name in ("portrait", "depth", "dbnet")},
    "image": ["3 8 8"],
    **{name: ["9"] for name in ("classification", "multi-label", "embedding")},
    "east": ["1 16 16, 5 16 16"],
    "craft": ["32 32 2"],
    "ctc": ["9 5"],
}


def decoder_seeds():
    float32, uint8, int64 = 0, 3, 8
    for decoder, forms in OUTPUTS.items():
        for form, kind in [(form, float32) for form in forms] + [(forms[0], uint8)]:
            lines = []
            for index, output in enumerate(form.split(", ")):
                name, _, shape = (
                    output if output[0].isalpha() else f"o{index} {output}"
                ).partition(" ")
                lines.append(f"{name} {int64 if name == 'classes' else kind} 1 {shape}")
            name = decoder if kind == float32 else "auto"
            description = f"[qtiqnn]\ndecoder={name}\ninput-size=64x64\nlabels=a,b\n"
            yield joined(description, "\n".join(lines), "\0\0\0?" * 8)


BY_TARGET = {
    "description": DESCRIPTIONS,
    "labels": LABELS,
    "input-list": INPUT_LISTS,
    "pipeline": PIPELINES,
    "settings": SETTINGS,
    "decoder": list(decoder_seeds()),
}
