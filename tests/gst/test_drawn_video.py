"""What the overlay and qtiqnnimage make of real inferences, through gst-launch-1.0."""

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw

from tests import onnx_text
from tests.expected_objects import cells_inside

NO_DRAWING = (
    "draw-boxes=false draw-labels=false draw-scores=false draw-keypoints=false draw-ids=false"
)
TO_FILE = "filesink location=out.raw"


def source_of(folder, frames):
    """Saves RGB frames whose width is a multiple of 4, and gives the elements that read them."""
    (folder / "in.raw").write_bytes(np.array(frames, np.uint8).tobytes())
    height, width, _ = np.shape(frames[0])
    return f"filesrc location=in.raw ! rawvideoparse format=rgb width={width} height={height}"


def output_in(folder, width, height):
    return np.fromfile(folder / "out.raw", np.uint8).reshape(-1, height, width, 3).astype(float)


def detail(pixels):
    return np.abs(np.diff(pixels, 2, axis=1)).mean()


@pytest.mark.parametrize("tracker", ["identity", "qtiqnntracker"])
def test_blur_shows_no_face_between_inferences(launch, samples, tmp_path, tracker):
    scene = Image.open(samples / "photos/coffee.png").convert("RGB")
    portrait = Image.open(samples / "photos/astronaut.png").convert("RGB").crop((150, 20, 300, 200))
    # One face turns round, and another comes on a frame that is skipped.
    places = [[(x, 10)] for x in (10, 50, 90, 130, 170)] + [[(x, 10), (440, 210)] for x in (90, 10)]
    frames = [scene.copy() for _ in places]
    for frame, faces in zip(frames, places, strict=True):
        for place in faces:
            frame.paste(portrait, place)
    launch(
        f"{source_of(tmp_path, frames)} ! qtiqnn model={samples}/onnx/yunet_s_640_640.onnx "
        f"pixel-std=1 channel-order=bgr inference-interval=4 ! qtiqnnpostprocess ! {tracker} ! "
        f"qtiqnnoverlay blur=face {NO_DRAWING} ! {TO_FILE}",
        cwd=tmp_path,
    )
    shown = output_in(tmp_path, 600, 400)
    for before, after, faces in zip(np.array(frames, float), shown, places, strict=True):
        for x, y in faces:
            eyes_to_mouth = np.s_[y + 75 : y + 135, x + 40 : x + 110]
            assert detail(after[eyes_to_mouth]) < detail(before[eyes_to_mouth]) / 8
        assert np.array_equal(after[260:, :400], before[260:, :400])


EYES_TO_MOUTH = np.s_[95:155, 190:260]


@pytest.fixture
def astronaut(samples):
    return np.array(Image.open(samples / "photos/astronaut.png").convert("RGB"))


@pytest.fixture
def people_then_faces(samples):
    """Gives the elements that find people, and then faces with these properties."""

    def elements(properties, between="identity"):
        feeding = "pixel-std=1 channel-order=bgr"
        return (
            f"qtiqnn model={samples}/onnx/yolox_nano.onnx {feeding} resize=letterbox-top-left ! "
            f"qtiqnnpostprocess labels-file={samples}/labels/coco.names classes=person "
            f"score-threshold=0.2 ! {between} ! "
            f"qtiqnn model={samples}/onnx/yunet_s_640_640.onnx {feeding} "
            f"{properties} ! qtiqnnpostprocess"
        )

    return elements


def blurred(launch, folder, frames, elements):
    launch(
        f"{source_of(folder, frames)} ! {elements} ! videoconvert ! video/x-raw,format=BGR ! "
        f"videoconvert ! video/x-raw,format=RGB ! qtiqnnoverlay blur=face {NO_DRAWING} ! {TO_FILE}",
        cwd=folder,
    )
    return output_in(folder, *frames[0].shape[1::-1])


def hides_face(after, before):
    return detail(after[EYES_TO_MOUTH]) < detail(before[EYES_TO_MOUTH].astype(float)) / 8


def test_blur_hides_a_face_that_comes_while_a_result_is_reused(
    launch, tmp_path, astronaut, people_then_faces
):
    picture = Image.fromarray(astronaut)
    ImageDraw.Draw(picture).ellipse((165, 45, 285, 190), fill=(130, 105, 60))
    turned_away = np.array(picture)
    # With no face, the person scores about 0.3.
    tracker = "qtiqnntracker high-threshold=0.1 new-track-threshold=0.1"
    elements = people_then_faces("inference-region=roi-list reclassify-interval=5", tracker)
    first, *later = blurred(launch, tmp_path, [turned_away, astronaut, astronaut], elements)
    assert np.array_equal(first, turned_away)
    assert [hides_face(frame, astronaut) for frame in later] == [True, True]


@pytest.mark.parametrize(
    "properties",
    [
        "inference-region=roi-list max-regions=1",
        "inference-region=roi-list deadline-ms=1",
        "deadline-ms=1",
    ],
)
def test_blur_hides_what_the_face_detector_left_out(
    launch, tmp_path, astronaut, people_then_faces, properties
):
    pair = np.hstack([astronaut, astronaut[:, ::-1]])
    (shown,) = blurred(launch, tmp_path, [pair], people_then_faces(properties))
    assert hides_face(shown, astronaut)
    assert hides_face(shown[:, ::-1], astronaut)


# Bytes around a zero point of 150, in which the red parts of the picture score 1 and the rest 0.
RED_MASK = """(float[1,3,32,32] image) => (uint8[1,1,32,32] mask)
<float[1,3,1,1] red = {1.0, 0.0, 0.0}, float scale = {0.01}, uint8 zero = {150}> {
    redness = Conv(image, red)
    mask = QuantizeLinear(redness, scale, zero)
}"""


def test_a_quantised_mask_is_written_and_drawn_in_place_after_scaling(launch, tmp_path):
    model, _ = onnx_text.build(13, RED_MASK)
    # Letterboxed, 128x64 is 32x16 cells of 4x4 pixels.
    cells = np.zeros((16, 32), int)
    cells[2:8, 20:30] = cells[8:12, 26:30] = 1
    frame = np.kron(cells, np.ones((4, 4)))[..., None] * [255, 0, 0]
    (line,) = launch(
        f"{source_of(tmp_path, [frame])} ! qtiqnn model={onnx_text.save(model, tmp_path)} "
        "resize=letterbox ! qtiqnnpostprocess decoder=portrait ! tee name=tee ! queue ! fakesink "
        "tee. ! queue ! videoscale add-borders=false ! video/x-raw,width=256,height=192 ! "
        f"qtiqnnjson ! qtiqnnoverlay {NO_DRAWING} mask-opacity=1 ! {TO_FILE}",
        cwd=tmp_path,
    )
    (segment,) = line["segments"]
    mask = segment["mask"]
    assert (mask["box"], mask["columns"], mask["rows"]) == ([0, 0, 256, 192], 32, 16)
    assert np.array_equal(cells_inside(mask), cells)
    # Only the tint has any green.
    is_tinted = output_in(tmp_path, 256, 192)[0, ..., 1] > 128
    assert np.array_equal(is_tinted[6::12, 4::8], cells)


@pytest.mark.parametrize("keep_color", [False, True])
def test_an_upscaled_photo_goes_on_as_video(launch, samples, tmp_path, keep_color):
    photo = Image.open(samples / "photos/astronaut.png").convert("RGB").crop((110, 10, 334, 234))
    model = samples / "onnx/pytorch_super_resolution.onnx"
    launch(
        f"{source_of(tmp_path, [photo] * 2)} ! qtiqnn model={model} inference-interval=2 ! "
        f"qtiqnnpostprocess ! qtiqnnimage keep-color={keep_color} ! {TO_FILE}",
        cwd=tmp_path,
    )
    inferred, skipped = output_in(tmp_path, 672, 672)
    assert np.array_equal(inferred, skipped)

    bt601 = np.array([0.299, 0.587, 0.114])
    luma = (np.array(photo) @ bt601 / 255).astype(np.float32)
    (upscaled,) = onnxruntime.InferenceSession(model).run(None, {"input": luma[None, None]})
    expected = np.clip(255 * upscaled[0, 0], 0, 255)[..., None]
    if keep_color:
        colors = np.array(photo.resize((672, 672), Image.Resampling.BILINEAR))
        expected = np.clip(expected + colors - (colors @ bt601)[..., None], 0, 255)
    assert np.abs(inferred - expected).max() <= 3


# On a black picture, every row is a box of class 2 that ends just inside the letterbox's border.
LOW_BOX = """(float[1,3,640,640] image) => (float16[1,300,6] boxes)
<float[1,1,6] row = {100.0, 400.0, 200.0, 500.4, 0.9, 2.0}, int64[3] shape = {1, 300, 6}> {
    level = ReduceMax<keepdims = 0>(image)
    shifted = Add(row, level)
    rows = Expand(shifted, shape)
    boxes = Cast<to = 10>(rows)
}"""


def test_a_box_that_crosses_the_border_is_written_and_drawn_to_the_edge(launch, tmp_path):
    model, _ = onnx_text.build(13, LOW_BOX)
    (line,) = launch(
        f"{source_of(tmp_path, np.zeros((1, 1080, 1920, 3)))} ! "
        f"qtiqnn model={onnx_text.save(model, tmp_path)} ! qtiqnnpostprocess max-detections=1 ! "
        f"qtiqnnjson ! qtiqnnoverlay draw-labels=false draw-scores=false ! {TO_FILE}",
        cwd=tmp_path,
    )
    # The picture is a third of its size, under a border of 140.
    (found,) = line["objects"]
    assert (found["label"], found["box"]) == ("2", [300, 780, 300, 300])
    box = np.zeros((1080, 1920), bool)
    box[780:, 300:600] = True
    box[784:-4, 304:596] = False
    assert np.array_equal(output_in(tmp_path, 1920, 1080)[0].any(-1), box)


@pytest.mark.parametrize(
    ("word", "warning"),
    [
        ("kitty", None),
        ("CAT", None),
        ("2", None),
        ("cats", 'no model before this element has a class "cats"'),
        ("bee", "is not among qtiqnnpostprocess's classes"),
    ],
)
def test_blur_takes_what_classes_does_and_warns_of_the_rest(launch, tmp_path, word, warning):
    model, _ = onnx_text.build(13, LOW_BOX.replace("Add(row, level)", "Max(row, level)"))
    (tmp_path / "labels").write_text("ant\nbee\ncat, kitty\n")
    stripes = np.zeros((640, 640, 3))
    stripes[:, ::2] = 100
    done = launch(
        f"{source_of(tmp_path, [stripes] * 2)} ! qtiqnn model={onnx_text.save(model, tmp_path)} "
        "pixel-std=255 ! qtiqnnpostprocess labels-file=labels classes=Cat max-detections=1 ! "
        f"queue ! qtiqnnoverlay blur={word} {NO_DRAWING} ! {TO_FILE}",
        cwd=tmp_path,
        env={"GST_DEBUG": "qtiqnn*:2,GST_ERROR_SYSTEM:4"},
        check=False,
    )
    assert done.returncode == 0, done.stderr
    is_known = warning is None
    assert "blur:" not in done.stderr if is_known else warning in done.stderr
    assert (detail(output_in(tmp_path, 640, 640)[1, 400:500, 100:200]) < 10) == is_known
