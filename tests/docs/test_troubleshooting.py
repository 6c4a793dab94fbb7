"""Each message that docs/troubleshooting.md quotes comes from a mistake that is made here."""

import os
import re
import shutil

from tests import onnx_text
from tests.docs.pages import code_spans, rows_of, text_of

MODELS = {
    "classes": "(float[1,3,8,8] x) => (float[1,3] y){ y = ReduceMean<axes=[2,3], keepdims=0>(x) }",
    "free": "(float[1,3,h,w] x) => (float[1,3,h,w] y) { y = Relu(x) }",
    "map": "(float[1,3,8,8] x) => (float[1,1,8,8] y) { y = ReduceMean<axes=[1]>(x) }",
    "yolox": "(float[1,3,32,32] x, float[1,21,6] w) => (float[1,21,6] y)"
    "{ m = ReduceMean<keepdims=0>(x) y = Mul(m, w) }",
    "unique": "(float[1,3,8,8] x) => (float[n] y) { y = Unique(x) }",
}
FED = "qtiqnn model=classes.onnx pixel-std=1"
MISTAKES = [
    "video/x-raw,format=v210 ! qtiqnn",
    "qtiqnn",
    "qtiqnn model=yunet",
    "qtiqnn model=two.txt",
    "qtiqnn model=folder/classes.onnx",
    "qtiqnn model=unique.onnx",
    "qtiqnn model=free.onnx",
    "qtiqnn model=classes.onnx input-size=64x64",
    "qtiqnn model=yolox.onnx",
    f"{FED} ! qtiqnnpostprocess",
    "qtiqnn model=classes.onnx pixel-std=0.229",
    "qtiqnn model=map.onnx ! qtiqnnpostprocess",
    "qtiqnnpostprocess",
    f"{FED} backend=htp",
    f"{FED} ! qtiqnnpostprocess decoder=yunet",
    f"{FED} ! qtiqnnpostprocess labels-file=five.txt",
    f"{FED} ! qtiqnnpostprocess labels-file=three.txt classes=a ! qtiqnnoverlay blur=b,z",
    f"{FED} ! qtiqnntracker",
]
# Rules for our provider when it poses as an NPU.
NPU_FAULTS = [
    "htp arch=68",
    "htp arch=73; fail device_create code=14001",
    "htp arch=73; restart fatal",
]


def test_every_quoted_message_can_be_provoked(build, launch, tmp_path):
    for name, text in MODELS.items():
        model, _ = onnx_text.build(13, text, {"h": 8, "w": 8})
        shutil.move(onnx_text.save(model, tmp_path), tmp_path / f"{name}.onnx")
    for name, labels in {"two": "ab", "three": "abc", "five": "abcde"}.items():
        (tmp_path / f"{name}.txt").write_text("".join(f"{label}\n" for label in labels))
    (tmp_path / "folder").mkdir()
    shutil.copy(tmp_path / "classes.onnx", tmp_path / "folder")
    (tmp_path / "folder/classes.modelinfo").write_text("[qtiqnn]\nlabels-file=../three.txt\n")

    def complaints(elements, **variables):
        variables = {"QTIQNN_QNN_PATH": tmp_path, "XDG_CACHE_HOME": tmp_path} | variables
        variables |= {"LC_ALL": "C.UTF-8", "GST_DEBUG": "GST_ERROR_SYSTEM:4"}
        pipeline = f"videotestsrc num-buffers=2 ! {elements} ! fakesink"
        return launch(pipeline, tmp_path, variables, check=False).stderr

    messages = [complaints(mistake) for mistake in MISTAKES]
    messages += [
        complaints(
            f"{FED} backend=htp", QTIQNN_QNN_PATH=build / "tests/provider", QTIQNN_FAULTS=rules
        )
        for rules in NPU_FAULTS
    ]
    # With no plugins at all, so that an installed release is not found either.
    nowhere = dict.fromkeys(["GST_PLUGIN_PATH", "GST_PLUGIN_SYSTEM_PATH_1_0"], os.devnull)
    nowhere["GST_REGISTRY"] = tmp_path / "registry.bin"
    messages.append(launch("qtiqnn", env=nowhere | {"LC_ALL": "C.UTF-8"}, check=False).stderr)

    rows = rows_of(text_of("docs/troubleshooting.md"))
    quoted = [span for row in rows if row[0].startswith("`") for span in code_spans(row[0])]
    assert len(quoted) >= len(MISTAKES)

    def is_said(quote):
        return re.search(".*".join(map(re.escape, quote.split("…"))), "".join(messages))

    assert [quote for quote in quoted if not is_said(quote)] == []
