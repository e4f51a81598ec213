import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from photographs import SHADOWS, photograph, shadowed
from PIL import Image, ImageDraw, ImageOps

from knn_scratch import KNeighborsClassifier, datasets
from knn_scratch.cli import main
from knn_scratch.errors import InputError
from knn_scratch.images.conventions import MNIST
from knn_scratch.userdata import photos, pictures
from knn_scratch.userdata.photos import opening


@pytest.fixture(scope="module")
def five(load):
    return load("mnist").train_data[0].reshape(28, 28)


def large(digit):
    page = Image.new("L", (500, 400))
    page.paste(Image.fromarray(digit).resize((250, 250), Image.Resampling.BICUBIC), (200, 30))
    return page


def on_transparency(digit, color):
    page = Image.new("RGBA", (500, 400), color)
    page.putalpha(large(digit))
    return page


def on_a_desk(digit):
    page = ImageOps.expand(photograph(digit, 1), 60, (70, 50, 30))
    return page.rotate(3, Image.Resampling.BILINEAR, fillcolor=(70, 50, 30))


def ruled(digit):
    page = photograph(digit, 2)
    lines = Image.new("L", page.size)
    for y in range(30, 600, 90):
        ImageDraw.Draw(lines).line([(0, y), (800, y + 9)], 60, 3)
    page.paste((40, 60, 160), mask=lines)
    return page


def in_shadow(digit):
    y, x = np.indices((600, 800))
    shade = np.where(x + y / 2 > 450, 0.55, 1)[..., None]
    return Image.fromarray((np.asarray(photograph(digit, 3)) * shade).astype(np.uint8))


def tiny(digit):
    page = Image.new("L", (2000, 1500), 255)
    page.paste(Image.fromarray(~digit).resize((84, 84), Image.Resampling.BICUBIC), (1700, 200))
    return page


PICTURES = {
    "photo": lambda digit: photograph(digit, 0),
    "chalk": lambda digit: ImageOps.invert(photograph(digit, 0)),
    "light on dark": large,
    "small and dark on light": lambda digit: Image.fromarray(~digit),
    "small and off center": lambda digit: Image.fromarray(np.roll(digit, 3, 1)),
    "tightly cropped": lambda digit: ImageOps.invert(large(digit).crop(large(digit).getbbox())),
    "red on green": lambda digit: ImageOps.colorize(large(digit), (0, 130, 0), (255, 0, 0)),
    "palette": lambda digit: ImageOps.colorize(large(digit), "white", "gold").quantize(),
    "16 bits": lambda digit: Image.fromarray(np.asarray(large(digit), np.uint16) * 200 + 999),
    "black on nothing": lambda digit: on_transparency(digit, "black"),
    "white on nothing": lambda digit: on_transparency(digit, "white"),
    "paper on nothing": lambda d: ImageOps.expand(ImageOps.invert(large(d)).convert("RGBA"), 99),
    "desk": on_a_desk,
    "ruled": ruled,
    "shadow": in_shadow,
    "overexposed": lambda digit: photograph(digit, 0).point(lambda value: 1.5 * value),
    "tiny": tiny,
    "screenshot": lambda digit: ImageOps.expand(large(digit), 70, "white"),
}


def read(picture, path, **saving):
    picture.save(path, compress_level=0, **saving)
    found = pictures.read_rows(path, MNIST, labeled=False)
    if found.refused:
        raise InputError(*found.refused)
    (row,) = found.data
    return row


def redrawn(picture):
    (character,) = photos.find_characters(picture)
    return MNIST.place(character.ink)


def likeness(row, digit):
    return np.corrcoef(row, digit.ravel())[0, 1]


@pytest.mark.parametrize("kind", PICTURES)
def test_a_picture_comes_out_like_the_original(tmp_path, five, kind):
    assert likeness(read(PICTURES[kind](five), tmp_path / "a.png"), five) > 0.9


@pytest.mark.parametrize("kind", PICTURES)
def test_a_blank_picture_gives_no_digit(tmp_path, five, kind):
    blank = Image.new("1", (1, 1)) if kind == "tightly cropped" else PICTURES[kind](five * 0)
    with pytest.raises(InputError, match="blank"):
        read(blank, tmp_path / "a.png")


def written(color):
    """Return a photo of a 7 in thin strokes, which a shadow outweighs many times."""
    page = photograph(np.zeros((28, 28), np.uint8), 4)
    ImageDraw.Draw(page).line([(320, 200), (480, 190), (380, 400)], color, 6)
    return page


@pytest.mark.slow
@pytest.mark.parametrize("kind", SHADOWS)
@pytest.mark.parametrize("place", [(400, 130), (400, 300), (400, 450)], ids=str)
@pytest.mark.parametrize(("color", "blur"), [("navy", 2), ("dimgray", 15)])
def test_a_digit_under_across_or_beside_a_shadow(kind, place, color, blur):
    page = written(color)
    row = redrawn(shadowed(page, kind, place, angle=10, blur=blur))
    assert likeness(row, redrawn(page)) > 0.9


def test_a_bold_digit_across_a_shadow(five):
    page = shadowed(photograph(five, 0), "phone", (400, 150))
    assert likeness(redrawn(page), five) > 0.9


@pytest.mark.parametrize("kind", SHADOWS)
@pytest.mark.parametrize("depth", [0.3, 0.6])
def test_a_shadow_alone_gives_no_digit(five, kind, depth):
    with pytest.raises(InputError, match="shadow"):
        redrawn(shadowed(photograph(five * 0, 0), kind, (400, 200), 30, depth))


@pytest.mark.parametrize("shape", ["ellipse", "rectangle"])
def test_a_filled_shape_gives_no_digit(shape):
    page = Image.new("L", (400, 300), "white")
    getattr(ImageDraw.Draw(page), shape)([150, 60, 240, 220], "black")
    with pytest.raises(InputError, match="shadow"):
        redrawn(page)


def test_a_phone_held_sideways(tmp_path, five):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = photograph(five, 0).transpose(Image.Transpose.ROTATE_90)
    assert likeness(read(sideways, tmp_path / "a.jpg", exif=exif), five) > 0.9


@pytest.mark.parametrize("blur", [1, 4, 12])
@pytest.mark.parametrize("place", [(250, 120), (400, 60), (500, 330)], ids=str)
def test_a_hand_over_a_blank_page_gives_no_digit(place, blur):
    page = shadowed(Image.new("RGB", (640, 480), "ivory"), "hand", place, place[0], blur=blur)
    with pytest.raises(InputError, match="shadow"):
        redrawn(page)


def seven(page, x, y, color="navy", height=60):
    points = [(x, y), (x + 0.7 * height, y), (x + 0.25 * height, y + height)]
    ImageDraw.Draw(page).line(points, color, 4)


def page_of_sevens(corners, size=(640, 480)):
    page = Image.new("RGB", size, "ivory")
    for x, y in corners:
        seven(page, x, y)
    return page


def corners_in(page):
    return np.array([character.box[:2] for character in photos.find_characters(page)])


@pytest.mark.parametrize("slope", [-0.2, 0, 0.2])
def test_sloping_lines_are_read_in_order(slope):
    corners = [(x, y + slope * (x - 320)) for y in (100, 190, 280) for x in range(60, 560, 80)]
    found = photos.find_characters(page_of_sevens(corners))
    assert [character.line for character in found] == [1] * 7 + [2] * 7 + [3] * 7
    np.testing.assert_allclose([character.box[:2] for character in found], corners, atol=4)


def test_squared_paper_does_not_join_the_digits():
    corners, page = [(100, 170), (200, 170), (300, 170)], Image.new("RGB", (640, 480), "ivory")
    for place in range(20, 640, 45):
        ImageDraw.Draw(page).line([(0, place), (640, place + 20)], "lightsteelblue", 2)
        ImageDraw.Draw(page).line([(place, 0), (place - 15, 480)], "lightsteelblue", 2)
    for x, y in corners:
        seven(page, x, y)
    np.testing.assert_allclose(corners_in(page), corners, atol=5)


def test_a_loose_stroke_stays_with_its_digit_and_a_speck_is_no_digit():
    page = page_of_sevens([(100, 100), (200, 100), (300, 100)])
    ImageDraw.Draw(page).line([(205, 90), (240, 88)], "navy", 4)
    ImageDraw.Draw(page).ellipse([400, 300, 406, 306], "navy")
    np.testing.assert_allclose(corners_in(page), [(100, 100), (200, 88), (300, 100)], atol=4)


def test_digits_that_touch_are_cut_apart():
    page = page_of_sevens([(100, 100), (200, 100), (240, 100), (350, 100)])
    np.testing.assert_allclose(corners_in(page)[:, 0], [100, 200, 240, 350], atol=12)


def test_a_box_around_a_digit_is_not_a_part_of_it():
    page = page_of_sevens([(200, 200)])
    ImageDraw.Draw(page).rectangle([170, 170, 280, 290], outline="black", width=3)
    np.testing.assert_allclose(corners_in(page), [(200, 200)], atol=4)


def test_a_drawing_is_not_read_as_a_digit():
    page = Image.new("L", (400, 400), "white")
    for step in range(0, 200, 35):
        ImageDraw.Draw(page).line([(100 + step, 80), (60 + step, 300)], "black", 3)
        ImageDraw.Draw(page).line([(70, 90 + step), (260, 125 + step)], "black", 3)
    with pytest.raises(InputError, match="grid, a drawing"):
        photos.find_characters(page)


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (5000, 3), (13, 200), (28, 28), (200, 200)])
def test_noise_of_any_size_is_refused(size):
    noise = np.random.default_rng(0).integers(200, 256, size, np.uint8)
    with pytest.raises(photos.UnreadableError):
        photos.find_characters(Image.fromarray(noise))


@pytest.mark.parametrize("size", [(3, 3), (4, 6), (9, 9), (300, 1)])
def test_a_dot_in_a_tiny_picture_is_refused(size):
    page = Image.new("L", size, "white")
    ImageDraw.Draw(page).rectangle([1, 1, 2, 2], "black")
    with pytest.raises(photos.UnreadableError):
        photos.find_characters(page)


def test_predict_answers_for_each_digit_of_a_page_and_keeps_faint_strokes(tmp_path):
    folder, plot = Path(__file__).parent / "pictures", tmp_path / "pages.svg"
    command = ["predict", "mnist", str(folder), "--json", "--plot", str(plot)]
    answers = json.loads(CliRunner().invoke(main, command).stdout)["predictions"]
    assert [(Path(each["query"]).name, each["prediction"]) for each in answers] == [
        ("nine_light_loop.png", 9),
        ("nine_pen_pressure.png", 9),
        *((f"sheet_of_sevens.png#{number}", 7) for number in range(1, 11)),
        *((f"two_rows.png#{number}", 7) for number in range(1, 5)),
    ]
    assert [each["line"] for each in answers[-4:]] == [1, 1, 2, 2]
    assert answers[-4]["box"][2] < answers[-3]["box"][0]
    assert plot.read_text(encoding="utf-8").count("fill: none; stroke: #cc3311") == 14


def test_boxes_refer_to_the_upright_picture_at_full_size(tmp_path):
    corners, exif = np.array([(100, 100), (300, 250)]), Image.Exif()
    exif[0x0112] = 6
    page = page_of_sevens(corners).resize((2560, 1920)).transpose(Image.Transpose.ROTATE_90)
    page.save(tmp_path / "a.jpg", exif=exif)
    places = pictures.read_rows(tmp_path / "a.jpg", MNIST, labeled=False).places
    np.testing.assert_allclose([place.box[:2] for place in places], 4 * corners, atol=16)


def test_each_digit_of_a_labeled_page_is_a_row(tmp_path):
    pages = [page_of_sevens([(100, 100), (300, 100), (100, 300)]), page_of_sevens([(200, 200)])]
    data = datasets.load(fill(tmp_path, pages, "ab"), hold_out=False)
    assert data.train_labels.tolist() == ["a", "a", "a", "b"]
    assert "4 characters in 2 pictures" in data.notes[0]


def test_the_size_limit(tmp_path, five, monkeypatch):
    monkeypatch.setattr(opening, "MOST_PIXELS", 1000)
    with pytest.raises(InputError, match="over 1,000 pixels"):
        read(large(five), tmp_path / "a.png")


def test_an_image_of_the_data_set_is_used_as_it_is(tmp_path, five):
    assert read(Image.fromarray(five), tmp_path / "a.png").tolist() == five.ravel().tolist()


def test_predict_goes_on_past_a_blank_or_broken_picture(tmp_path, five):
    photograph(five, 0).save(tmp_path / "five.JPG")
    photograph(five * 0, 0).save(tmp_path / "empty.jpg")
    (tmp_path / "broken.png").write_bytes(b"\x89PNG")
    options = ["--json", "--plot", str(tmp_path / "neighbors.pdf")]
    result = CliRunner().invoke(main, ["predict", "mnist", str(tmp_path), *options])
    (answer,) = json.loads(result.stdout)["predictions"]
    assert (result.exit_code, answer["prediction"]) == (2, 5)
    assert "empty.jpg: it looks blank" in result.stderr
    assert "broken.png cannot be read" in result.stderr
    assert (tmp_path / "neighbors.pdf").read_bytes().startswith(b"%PDF")


def fill(folder, images, labels):
    for number, (picture, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        picture.save(folder / str(label) / f"{number}.png", compress_level=0)
    (folder / ".DS_Store").touch()
    (folder / str(label) / "Thumbs.db").touch()
    return folder


def test_folders_of_ready_made_images(tmp_path, load):
    images = load("mnist").train_data[:6]
    pictures = [Image.fromarray(row.reshape(28, 28)) for row in images]
    fill(tmp_path / "train", pictures[:4], [2, 2, 10, 10])
    fill(tmp_path / "test", pictures[4:], [10, 10])
    data = datasets.load(tmp_path)
    assert data.train_labels.tolist() == [10, 10, 2, 2]
    np.testing.assert_array_equal(data.test_data, images[4:])
    pictures[0].save(tmp_path / "train" / "loose.png")
    with pytest.raises(InputError, match=r"no label for loose\.png"):
        datasets.load(tmp_path)


def test_a_folder_of_photographed_writing(tmp_path, five):
    fill(tmp_path, [photograph(five, seed, (300 + seed, 200)) for seed in range(4)], "aabb")
    data = datasets.load(tmp_path, hold_out=False)
    assert min(likeness(row, five) for row in data.train_data) > 0.9
    assert datasets.load(tmp_path, hold_out=False, pictures="plain").image_shape == (43, 64, 3)


def test_a_folder_of_other_pictures(tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(4, 9, 9, 3), dtype=np.uint8)
    fill(
        tmp_path,
        [Image.fromarray(each).resize((200, 100)) for each in noise],
        ["bus", "bus", "train", "train"],
    )
    data = datasets.load(tmp_path, hold_out=False)
    assert data.image_shape == (32, 64, 3)
    np.testing.assert_array_equal(datasets.read_queries(tmp_path, data).data, data.train_data)


@pytest.mark.slow
def test_photographs_are_read_as_well_as_the_originals(tmp_path, load):
    mnist = load("mnist").sample(test_rows=300)

    def save(number):
        digit = mnist.test_data[number].reshape(28, 28)
        photograph(digit, number).save(tmp_path / f"{number:03}.jpg")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(save, range(300)))
    result = CliRunner().invoke(main, ["predict", "mnist", str(tmp_path), "--json"])
    answers = json.loads(result.stdout)["predictions"]  # a refused picture counts as wrong
    right = sum(
        each["prediction"] == mnist.test_labels[int(each["query"][-7:-4])] for each in answers
    )
    model = KNeighborsClassifier().fit(mnist.train_data, mnist.train_labels)
    originals = (model.predict(mnist.test_data) == mnist.test_labels).sum()
    print(f"Right: {originals} originals, {right} photographs ({300 - len(answers)} refused)")
    assert right >= originals - 3
