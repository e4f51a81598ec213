"""Read image files: a folder with one subfolder for each label, or pictures to be labeled."""

import math
import unicodedata
from pathlib import Path

import numpy as np
from PIL import Image

from knn_scratch.errors import InputError
from knn_scratch.images.conventions import MNIST, Conventions
from knn_scratch.userdata import photos
from knn_scratch.userdata.arrays import Arrays, Place, Rows
from knn_scratch.userdata.formats import is_picture, visible
from knn_scratch.userdata.wording import counted, listing

MOST_FILES = 150_000
SAMPLE = 24  # pictures that are looked at, to decide how to treat a folder
MOSTLY = 0.6  # the share of those that must show writing
READY_MADE = 32  # images of one size, at most this large, are a data set as they are
LONGEST_SIDE = 64  # of plain pictures, once resized
TRAIN_NAMES, TEST_NAMES = ("train", "training"), ("test", "testing")


def read_training(folder: Path, kind: str | None) -> Arrays:
    """Read LABEL/*.png, or train/LABEL/*.png and test/LABEL/*.png.

    `kind` is "writing", "plain", or None to decide by looking at the pictures.
    """
    train_folder = _subfolder(folder, TRAIN_NAMES)
    test_folder = train_folder and _subfolder(folder, TEST_NAMES)
    paths, _ = _labeled(train_folder or folder)
    conventions = _choose_conventions(paths[:: math.ceil(len(paths) / SAMPLE)], kind)

    def read(part: Path) -> tuple[np.ndarray, np.ndarray]:
        rows = read_rows(part, conventions, labeled=True, dtype=np.uint8)
        return rows.data, np.asarray(rows.labels)

    data, labels = read(train_folder or folder)
    test_data, test_labels = read(test_folder) if test_folder else (data[:0], labels[:0])
    note = _note(len(paths), len(data), conventions)
    # Ready-made images may follow conventions of their own, which can be measured when needed.
    is_ready_made = conventions.size is None and max(conventions.shape) <= READY_MADE and not kind
    known = None if is_ready_made else conventions
    return Arrays(data, labels, test_data, test_labels, conventions.shape, (note,), known)


def read_rows(
    source: Path, conventions: Conventions, labeled: bool, dtype: type = np.float64
) -> Rows:
    """Read a picture, or a folder of them, as rows that follow `conventions`.

    A page of writing gives one row for each character. An unreadable picture is an error among
    `labeled` ones. Among queries it is only listed as refused, so that the others get answers.
    """
    label_of = dict(zip(*_labeled(source), strict=True)) if labeled else {}
    paths = list(label_of) or (_pictures_in(source) if source.is_dir() else [source])
    if not paths:
        raise InputError(f"{source} holds no pictures; give PNG or JPEG files.")
    rows: list[np.ndarray] = []
    places, origins, refused = [], [], []
    for path in paths:
        try:
            found = _read_picture(path, conventions)
        except InputError as error:
            if labeled:
                raise
            refused.append(str(error))
            continue
        for number, (row, place) in enumerate(found, 1):
            rows.append(row.astype(dtype))
            places.append(place)
            origins.append(f"{path}#{number}" if len(found) > 1 else str(path))
    data: np.ndarray = np.array(rows, dtype).reshape(len(rows), math.prod(conventions.shape))
    labels = np.array([label_of[place.path] for place in places]) if labeled else None
    return Rows(data, labels, origins, tuple(refused), tuple(places))


def _read_picture(path: Path, conventions: Conventions) -> list[tuple[np.ndarray, Place]]:
    """Return each character as a row (pixels,) or, where that is not needed, the whole picture."""
    picture, size = photos.open_picture(path)
    height, width = conventions.shape[:2]
    if conventions.size is None or size == (width, height):
        image = _resized(picture, conventions)
        if conventions.size is None or conventions.fits(image):
            return [(image.ravel(), Place(path, 1, (0, 0, *size)))]
    try:
        characters = photos.find_characters(picture, size)
    except photos.UnreadableError as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    return [(conventions.place(ink), Place(path, line, box)) for ink, line, box in characters]


def _resized(picture: Image.Image, conventions: Conventions) -> np.ndarray:
    """Return the whole picture in the data set's shape and range of pixel values."""
    height, width, *colors = conventions.shape
    resized = picture.convert("RGB" if colors == [3] else "L").resize((width, height))
    low, high = sorted([conventions.paper, conventions.ink])
    return low + np.asarray(resized, np.float64) * ((high - low) / 255)


def _subfolder(folder: Path, names: tuple[str, ...]) -> Path | None:
    # A folder named train that holds only pictures is a label, as among kinds of vehicle.
    for path in visible(folder):
        if path.name.lower() in names and path.is_dir() and any(map(Path.is_dir, visible(path))):
            return path
    return None


def _pictures_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for path in visible(folder):
        if path.is_dir():
            found += _pictures_in(path)
        elif is_picture(path):
            found.append(path)
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} has over {MOST_FILES:,} pictures; use fewer, or an .npz.")
    return found


def _labeled(folder: Path) -> tuple[list[Path], np.ndarray]:
    paths = _pictures_in(folder) if folder.is_dir() else [folder]
    loose = [path.name for path in paths if folder in (path, path.parent)]
    if loose or not paths:
        problem = f"there is no label for {listing(loose, 5)}" if loose else "there are no pictures"
        raise InputError(
            f"In {folder}, {problem}. Put each picture in a subfolder that is named for its label."
        )
    names = [unicodedata.normalize("NFC", path.relative_to(folder).parts[0]) for path in paths]
    return paths, np.array(names)


def _choose_conventions(sample: list[Path], kind: str | None) -> Conventions:
    """Return MNIST's conventions for writing, and otherwise a size to resize the pictures to."""
    sizes, in_color, written = [], False, 0
    for picture, size in map(photos.open_picture, sample):
        sizes.append(size)
        colors = np.asarray(picture.resize((READY_MADE, READY_MADE)).convert("RGB"))
        in_color |= bool(np.ptp(colors, axis=2).any())
        written += kind is None and photos.is_writing(picture)
    is_ready_made = len(set(sizes)) == 1 and max(sizes[0]) <= READY_MADE
    if kind == "writing" or (not is_ready_made and written > MOSTLY * len(sample)):
        return MNIST
    usual = np.median(sizes, axis=0)
    width, height = np.ceil(usual / max(1, usual.max() / LONGEST_SIDE)).astype(int).tolist()
    return Conventions((height, width, 3) if in_color else (height, width))


def _note(n_pictures: int, n_rows: int, conventions: Conventions) -> str:
    source = counted(n_pictures, "picture")
    if n_rows > n_pictures:
        source = f"{counted(n_rows, 'character')} in {source}"
    if conventions.size is None:
        height, width, *colors = conventions.shape
        treatment = f"at {width} x {height} in {'color' if colors else 'gray'}"
    else:
        treatment = "cropped and centered as handwriting (`pictures='plain'` only resizes)"
    return f"Predicting the folder's name from {source}, {treatment}."
