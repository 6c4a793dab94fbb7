"""Each form in which a board's owner has a model, on Qualcomm's own emulator of the NPU."""

import json
import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from tests.expected_objects import overlap

YUNET_FORMS = [
    "onnx/yunet_w8a8_qdq.onnx",
    "qualcomm/yunet_w8a8_v68_qnn.bin",
    "qualcomm/yunet_w8a8_v68.onnx",
    "qualcomm/yunet_w8a8.dlc",
]

# Runs a model in ONNX Runtime on a library, and saves its outputs.
ORACLE = """
import sys
import numpy as np, onnxruntime as ort, onnxruntime_qnn as qnn

library, model, inputs, outputs = sys.argv[1:]
ort.register_execution_provider_library(qnn.get_ep_name(), qnn.get_library_path())
devices = [each for each in ort.get_ep_devices() if each.ep_name == qnn.get_ep_name()]
options = ort.SessionOptions()
options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
options.add_provider_for_devices(devices[:1], {"backend_path": library})
session = ort.InferenceSession(model, options)
names = [each.name for each in session.get_outputs()]
np.savez(outputs, **dict(zip(names, session.run(None, dict(np.load(inputs))))))
"""


def on(folder):
    return {"QTIQNN_QNN_PATH": str(folder)}


@pytest.fixture(scope="module")
def faces(launch, samples):
    def find(model, settings="", env=None, cwd=samples):
        [record] = launch(
            f"filesrc location={samples}/photos/astronaut.png ! decodebin !"
            f" qtiqnn model={model} {settings} ! qtiqnnpostprocess ! qtiqnnjson ! fakesink",
            cwd,
            env,
            quiet=env is None,
        )
        return record["objects"]

    return find


@pytest.fixture(scope="module")
def float_face(faces):
    [face] = faces("onnx/yunet_s_640_640.onnx", "backend=cpu channel-order=bgr pixel-std=1")
    return face["box"]


@pytest.mark.parametrize("form", YUNET_FORMS)
def test_a_launch_line_finds_the_face_with_each_form(faces, float_face, qairt, form):
    [face] = faces(form, "backend=htp channel-order=bgr", on(qairt))
    assert overlap(face["box"], float_face) > 0.85


def test_a_binarys_outputs_are_onnx_runtimes_byte_for_byte(
    qtiqnn, ort_qnn_python, qairt, samples, tmp_path
):
    photo = Image.open(samples / "photos/astronaut.png").convert("RGB").resize((640, 640))
    image = np.ascontiguousarray(np.asarray(photo)[None, :, :, ::-1])
    np.savez(tmp_path / "inputs.npz", image=image)
    image.tofile(tmp_path / "image.raw")
    (tmp_path / "list.txt").write_text("image.raw\n")
    library = qairt / "libQnnHtp.so"
    wrapper = samples / "qualcomm/yunet_w8a8_v68.onnx"
    ort_qnn_python(ORACLE, library, wrapper, "inputs.npz", "expected.npz", cwd=tmp_path)
    qtiqnn(
        *["run", "--backend", library, "--input_list", "list.txt", "--profiling_level", "detailed"],
        *["--retrieve_context", samples / "qualcomm/yunet_w8a8_v68_qnn.bin"],
        *["--input_data_type", "native", "--output_data_type", "native_only"],
        cwd=tmp_path,
    )
    expected = np.load(tmp_path / "expected.npz")
    assert len(expected) == 12
    for name, values in expected.items():
        assert (tmp_path / f"output/Result_0/{name}_native.raw").read_bytes() == values.tobytes()
    assert len(np.unique(expected["bbox_8"])) > 100
    events = json.loads((tmp_path / "output/profile.json").read_text())["traceEvents"]
    assert {"load", "finalize", "execute"} <= {each["cat"] for each in events}


def run_floats(qtiqnn, folder, model, library, values):
    values.tofile(folder / "input.raw")
    (folder / "list.txt").write_text("input.raw\n")
    qtiqnn("run", "--backend", library, "--model", model, "--input_list", "list.txt", cwd=folder)
    return np.fromfile(folder / "output/Result_0/output.raw", np.float32)


@pytest.mark.parametrize("form", ["embed", "external"])
def test_two_contexts_from_an_old_sdk_run_in_a_row(
    qtiqnn, ort_qnn_python, qairt_247, samples, tmp_path, form
):
    model = samples / f"qualcomm/qnn_multi_ctx_{form}.onnx"
    library = qairt_247 / "libQnnHtp.so"
    values = np.linspace(0, 1, 12, dtype=np.float32).reshape(3, 4)
    np.savez(tmp_path / "inputs.npz", input=values)
    ort_qnn_python(ORACLE, library, model, "inputs.npz", "expected.npz", cwd=tmp_path)
    expected = np.load(tmp_path / "expected.npz")["output"]
    assert len(np.unique(expected)) > 1
    assert run_floats(qtiqnn, tmp_path, model, library, values).tobytes() == expected.tobytes()


@pytest.fixture
def wrapper(samples, tmp_path):
    """YuNet's EPContext model, to be changed and saved in `tmp_path`, where its binary is."""
    shutil.copy(samples / "qualcomm/yunet_w8a8_v68_qnn.bin", tmp_path)
    return onnx.load(samples / "qualcomm/yunet_w8a8_v68.onnx")


def describe(qtiqnn, model, folder, qairt):
    onnx.save(model, folder / "model.onnx")
    return qtiqnn("info", "--json", "model.onnx", cwd=folder, env=on(qairt), check=False)


def test_conversions_around_a_context_give_way_to_its_own_types(
    qtiqnn, qairt_247, wrapper, tmp_path
):
    graph = wrapper.graph
    graph.initializer.append(numpy_helper.from_array(np.float32(1), "scale"))
    graph.node.insert(0, helper.make_node("QuantizeLinear", ["pixels", "scale"], ["image"]))
    graph.node.append(helper.make_node("DequantizeLinear", ["cls_8", "scale"], ["scores"]))
    for value, name in ((graph.input[0], "pixels"), (graph.output[0], "scores")):
        value.name, value.type.tensor_type.elem_type = name, TensorProto.FLOAT
    report = json.loads(describe(qtiqnn, wrapper, tmp_path, qairt_247).stdout)
    tensors = [report["inputs"][0], report["outputs"][0]]
    assert [(each["name"], each["type"]) for each in tensors] == [
        ("pixels", "uint8"),
        ("scores", "uint8"),
    ]


@pytest.mark.parametrize(
    ("attribute", "value", "cause"),
    [
        ("ep_cache_context", "../yunet_w8a8_v68_qnn.bin", "outside the model's folder"),
        ("ep_cache_context", "/etc/passwd", "outside the model's folder"),
        ("ep_cache_context", "lost.bin", "lost.bin"),
        ("ep_cache_context", "pointer.bin", "pointer.bin: it is a Git LFS pointer"),
        ("source", "OpenVINOExecutionProvider", 'compiled by "OpenVINOExecutionProvider"'),
    ],
)
def test_a_wrapper_that_cannot_be_followed_says_why(
    qtiqnn, qairt_247, wrapper, tmp_path, attribute, value, cause
):
    [found] = (each for each in wrapper.graph.node[0].attribute if each.name == attribute)
    found.s = value.encode()
    (tmp_path / "pointer.bin").write_text("version https://git-lfs.github.com/spec/v1\n")
    done = describe(qtiqnn, wrapper, tmp_path, qairt_247)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_node_outside_the_context_is_named(qtiqnn, qairt_247, wrapper, tmp_path):
    wrapper.graph.node.append(helper.make_node("Identity", ["cls_8"], ["copy"], "straggler"))
    assert 'node "straggler" (Identity)' in describe(qtiqnn, wrapper, tmp_path, qairt_247).stderr


@pytest.mark.parametrize("form", ["yunet_w8a8_v68_qnn.bin", "yunet_w8a8.dlc"])
def test_a_damaged_file_is_an_error(qtiqnn, qairt, samples, tmp_path, form):
    content = (samples / "qualcomm" / form).read_bytes()
    (tmp_path / form).write_bytes(content[:1000] + content[-1000:])
    done = qtiqnn("bench", form, "--backend", "htp", cwd=tmp_path, env=on(qairt), check=False)
    assert done.returncode == 1
    assert form in done.stderr


def test_a_dlc_compiles_with_a_description_and_a_newer_binary_gives_both_versions(
    qtiqnn, faces, float_face, qairt_247, qairt_251, samples, tmp_path
):
    (tmp_path / "face.dlc").symlink_to(samples / "qualcomm/yunet_w8a8.dlc")
    (tmp_path / "face.modelinfo").write_text("[qtiqnn]\nchannel-order=bgr\nlabels=visage\n")
    (tmp_path / "board.bin.modelinfo").write_text("edited")
    printed = qtiqnn(
        *["compile", "face.dlc", "-o", "board.bin", "--backend", "htp", "--target", "qcs6490"],
        *["--input_output_tensor_mem_type", "raw"],
        cwd=tmp_path,
        env=on(qairt_251),
    ).stdout
    assert "htp v68, SoC model 93, 2 MB of VTCM" in printed
    assert "QAIRT 2.51" in printed
    assert "stage" not in printed
    assert (tmp_path / "board.bin.modelinfo.old").read_text() == "edited"
    # Only the emulator runs it, so that is what auto takes.
    [face] = faces("board.bin", env=on(qairt_251), cwd=tmp_path)
    assert face["label"] == "visage"
    assert overlap(face["box"], float_face) > 0.85

    done = qtiqnn(
        "bench", "board.bin", "--backend", "htp", cwd=tmp_path, env=on(qairt_247), check=False
    )
    assert done.returncode == 1
    assert "QAIRT 2.51" in done.stderr
    assert "QAIRT 2.47" in done.stderr


@pytest.mark.parametrize("form", ["onnx/yunet_w8a8_qdq.onnx", "qualcomm/yunet_w8a8.dlc"])
def test_auto_leaves_the_emulator_alone_if_the_cpu_can_run_the_model(
    qtiqnn, qairt_247, samples, form
):
    done = qtiqnn("info", "--json", "--backend", "auto", samples / form, env=on(qairt_247))
    assert json.loads(done.stdout)["backend"] == "cpu"


def test_a_dlc_finds_the_face_on_the_cpu_backend(faces, float_face, qairt_247):
    [face] = faces("qualcomm/yunet_w8a8.dlc", "backend=cpu channel-order=bgr", on(qairt_247))
    assert overlap(face["box"], float_face) > 0.85


def test_a_float_model_for_the_board_is_told_to_quantise(qtiqnn, qairt_247, samples, tmp_path):
    done = qtiqnn(
        *["compile", samples / "onnx/yunet_s_640_640.onnx", "-o", tmp_path / "face.bin"],
        *["--backend", "htp", "--target", "qcs6490"],
        env=on(qairt_247),
        check=False,
    )
    assert done.returncode == 1
    assert "qtiqnn quantize" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_several_models_make_one_binary_with_further_outputs(qtiqnn, qairt_247, samples, tmp_path):
    (tmp_path / "face.onnx").symlink_to(samples / "onnx/yunet_w8a8_qdq.onnx")
    (tmp_path / "people.tflite").symlink_to(samples / "tflite/vww_96_int8.tflite")
    nodes = onnx.load(tmp_path / "face.onnx").graph.node
    inner = [each.output[0] for each in nodes if each.op_type == "QuantizeLinear"][-20]
    (tmp_path / "htp.json").write_text('{"graphs": [{"graph_names": ["face"], "O": 2}]}')
    qtiqnn(
        *["compile", "face.onnx", "people.tflite", "-o", "both.bin", "--backend", "htp"],
        *["--config_file", "htp.json", "--set_output_tensors", f"face:{inner}"],
        *["--input_output_tensor_mem_type", "memhandle"],
        cwd=tmp_path,
        env=on(qairt_247),
    )
    face, people = (
        json.loads(
            qtiqnn(
                "info", "--json", f"both.bin.{name}.modelinfo", cwd=tmp_path, env=on(qairt_247)
            ).stdout
        )
        for name in ("face", "people")
    )
    assert face["graphs"] == ["face", "people"]
    declared = [each.name for each in onnx.load(tmp_path / "face.onnx").graph.output]
    assert [each["name"] for each in face["outputs"]] == [*declared, inner]
    assert people["inputs"][0]["shape"] == [1, 96, 96, 3]
