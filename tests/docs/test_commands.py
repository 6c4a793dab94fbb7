"""The commands that the README and the model guide print, run by a shell as they stand."""

import json
import os
import re
import shlex
import subprocess

import pytest

from tests.conftest import ROOT, plugin_paths
from tests.docs.pages import FENCED, PAGES, commands_in, commands_of, text_of
from tests.expected_objects import DETR_OBJECTS, overlap
from tests.qnn.conftest import libraries

README = "README.md"
GUIDE = "docs/model-guide.md"
FRAMES = 2
DISPLAYS = ["dfbvideo", "glimage", "gtkwayland", "kms", "wayland", "ximage", "xvimage"]

GET_QAIRT = "pip install --no-deps --target qairt onnxruntime-qnn==2.3.0"

# Every other command is run.
NOT_RUN = {
    "./run install": "It changes the system.",
    "./run test": "It is what runs this test.",
    "./run bench": "It takes many minutes, and needs an idle machine.",
    "python3 tools/export_onnx.py --output-name detector.onnx -n yolox-nano -c best_ckpt.pth": (
        "It needs YOLOX, PyTorch and a checkpoint. A published export stands for its result."
    ),
    "yolo export model=best.pt format=onnx": "It needs Ultralytics, PyTorch and a checkpoint.",
    GET_QAIRT: "./run test --all has unpacked that wheel, and the test links to it.",
    "scp detector.bin detector.bin.modelinfo detector.bin.labels street.mp4 board:": (
        "There is no board. The test copies those files to an empty folder, and goes on there."
    ),
}


@pytest.fixture
def shell(build, clip, launch, tmp_path):
    """Runs commands in one shell, in a folder with a very short street.mp4, and gives their output.
    autovideosink is left no display to choose, and so drops the frames."""
    launch(
        f"filesrc location={clip} ! decodebin ! identity eos-after={FRAMES + 1} ! videoconvert !"
        " avenc_mpeg4 bitrate=20000000 ! mp4mux ! filesink location=street.mp4",
        tmp_path,
    )
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec {shlex.quote(str(ROOT / "run"))} "$@"\n')
    (tmp_path / "run").chmod(0o755)
    (tmp_path / "share/qtiqnn").mkdir(parents=True)
    (tmp_path / "share/qtiqnn/pipelines").symlink_to(ROOT / "pipelines")
    environment = os.environ | {
        "XDG_DATA_HOME": tmp_path / "share",
        "PATH": f"{build / 'tools'}:{os.environ['PATH']}",
        **plugin_paths(build),
        "GST_PLUGIN_FEATURE_RANK": ",".join(f"{name}sink:NONE" for name in DISPLAYS),
    }

    def run(commands):
        script = "\n".join(command for command in commands if command not in NOT_RUN)
        done = subprocess.run(
            ["bash", "-euxo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def assert_finds_the_walkers(path):
    """The people whom transformers' DETR finds in the clip's first frame."""
    records = [json.loads(line) for line in path.read_text().splitlines()]
    assert len(records) == FRAMES
    people = [each["box"] for each in records[0]["objects"] if each["label"] == "person"]
    for label, _, box in DETR_OBJECTS["vtest"]:
        assert label != "person" or any(overlap(box, found) > 0.5 for found in people)


def test_what_is_not_run_is_still_printed():
    assert NOT_RUN.keys() <= {*commands_in(README), *commands_in(GUIDE)}


@pytest.mark.parametrize("page", [README, GUIDE])
def test_no_command_hides_in_another_kind_of_block(page):
    assert {language for language, _ in FENCED.findall(text_of(page))} <= {"sh", "text"}


def test_every_pipeline_in_the_manual_passes_a_check(shell, tmp_path):
    """So it names only elements, properties and parameters of ours that exist."""
    checks = []
    for page in PAGES:
        blocks = [block for language, block in FENCED.findall(text_of(page)) if language == "sh"]
        for command in (command for block in blocks for command in commands_of(block)):
            if command.startswith("qtiqnn launch "):
                checks.append(command.removesuffix(" --print") + " --check")
            elif command.startswith("gst-launch-1.0 "):
                file = tmp_path / f"{page.stem}-{len(checks)}.pipeline"
                file.write_text(re.sub(r"^gst-launch-1\.0( -\w)*", "", command))
                checks.append(f"qtiqnn launch {file.name} --check")
    assert len(checks) > 20
    assert not re.search(r"lacks.*\bqtiqnn", shell(checks))


def test_the_readme(shell, fetched, tmp_path):
    fetched("detr-resnet-50")
    commands = commands_in(README)
    commands[commands.index("./run demo")] += f" --frames {FRAMES}"
    shell(commands)
    assert_finds_the_walkers(tmp_path / "demo-output/results.jsonl")
    assert (tmp_path / "demo-output/last-frame.jpg").read_bytes().startswith(b"\xff\xd8")
    assert_finds_the_walkers(tmp_path / "street.jsonl")
    assert b"moov" in (tmp_path / "tracked.mp4").read_bytes()


@pytest.fixture
def guide(samples, tmp_path):
    """Its commands up to the NPU's, and the rest, with the files that its reader brings."""
    (tmp_path / "detector.onnx").symlink_to(samples / "onnx/yolox_nano.onnx")
    (tmp_path / "classes.txt").write_bytes((samples / "labels/coco.names").read_bytes())
    commands = commands_in(GUIDE)
    return commands[: commands.index(GET_QAIRT)], commands[commands.index(GET_QAIRT) :]


def test_the_model_guide_on_the_cpu(shell, guide, tmp_path):
    output = shell(guide[0])
    assert "WARNING: from element /GstPipeline:pipeline0/GstQtiqnn" not in output
    assert_finds_the_walkers(tmp_path / "float.jsonl")
    assert_finds_the_walkers(tmp_path / "int8.jsonl")


@pytest.mark.qairt
def test_the_model_guide_on_the_npus_emulator(shell, guide, tmp_path):
    (tmp_path / "qairt").symlink_to(libraries("2.47").parent)
    (tmp_path / "board").mkdir()

    def stand_in(command):
        return f"cp {command[4:-1]} && cd board" if command.startswith("scp ") else command

    making = [each for each in guide[0] if not each.startswith(("gst-launch", "qtiqnn bench"))]
    assert "QAIRT 2.47" in shell(making + [stand_in(command) for command in guide[1]])
    assert_finds_the_walkers(tmp_path / "board/npu.jsonl")
