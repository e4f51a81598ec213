"""Assemble a data set from a folder of IDX files named as MNIST's are."""

import re
from pathlib import Path

import numpy as np

from knn_scratch.errors import InputError
from knn_scratch.userdata.arrays import Arrays, as_rows
from knn_scratch.userdata.idx import read_idx

TRAIN, TEST = "train", "t10k|test"  # regular expressions for the parts, in the files' names
QMNIST_COLUMNS = 8  # the class, then facts about the writer and the scan


def read_training(folder: Path) -> Arrays:
    """Read the training files and the test files, if there are any."""
    files = files_in(folder)
    train, train_labels = _read_part(folder, files, TRAIN)
    test, test_labels = train[:0], train_labels[:0]
    if _named(files, TEST):
        test, test_labels = _read_part(folder, files, TEST)
    if test.shape[1:] != train.shape[1:]:
        raise InputError(
            f"In {folder}, training images have shape {train.shape[1:]} "
            f"and test images {test.shape[1:]}; use files from one data set."
        )
    image_shape = train.shape[1:] if train.ndim > 2 else None
    notes = ("Turned the images upright: EMNIST stores them transposed.",)
    return Arrays(
        as_rows(train),
        train_labels,
        as_rows(test),
        test_labels,
        image_shape,
        notes if any(map(_is_emnist, files)) else (),
    )


def files_in(folder: Path) -> list[Path]:
    """Return the files that are named as IDX files of images or labels."""
    # One level down too: some archives unpack each file into a folder of its own name.
    paths = [*folder.glob("*"), *folder.glob("*[uU][bB][yY][tT][eE]*/*")]
    files = sorted(path for path in paths if path.is_file() and not path.name.startswith("."))
    return _named(files, f"{TRAIN}|{TEST}")


def _read_part(folder: Path, files: list[Path], part: str) -> tuple[np.ndarray, np.ndarray]:
    images_path, images = _read_one(folder, files, part, "images")
    labels_path, labels = _read_one(folder, files, part, "labels")
    if images.ndim == 1:
        raise InputError(
            f"{images_path} is named as images but holds labels; are two files' names swapped?"
        )
    if labels.ndim != 1:
        raise InputError(
            f"{labels_path} is named as labels but holds images; are two files' names swapped?"
        )
    if len(images) != len(labels):
        raise InputError(
            f"{images_path} has {len(images)} images but {labels_path} has {len(labels)} labels; "
            "use files that belong together."
        )
    return images, labels


def _read_one(folder: Path, files: list[Path], part: str, content: str) -> tuple[Path, np.ndarray]:
    matches = _named(files, part, content)
    if not matches:
        prefix = "train" if part == TRAIN else "t10k"
        example = f"{prefix}-{content}-idx{3 if content == 'images' else 1}-ubyte"
        raise InputError(
            f"{folder} has no file named like {example} or {example}.gz; add it there."
        )
    array = _read_as_mnist(matches[0], content)
    for other in matches[1:]:  # usually the same file, packed and unpacked
        if not np.array_equal(array, _read_as_mnist(other, content)):
            raise InputError(
                f"{matches[0]} and {other} differ; move one of them out of the folder."
            )
    return matches[0], array


def _read_as_mnist(path: Path, content: str) -> np.ndarray:
    """Read a file of images or labels, and undo how EMNIST and QMNIST differ from MNIST."""
    array = read_idx(path)
    if content == "images" and array.ndim == 3 and _is_emnist(path):
        return array.transpose(0, 2, 1)
    if content == "labels" and array.shape[1:] in [(1,), (QMNIST_COLUMNS,)]:
        return array[:, 0]
    return array


def _is_emnist(path: Path) -> bool:
    return path.name.lower().startswith("emnist")


def _named(files: list[Path], part: str, content: str = "images|labels") -> list[Path]:
    pattern = re.compile(rf"({part})[-_. ]({content})([-_.]idx|[-_.]ubyte|\.gz$|$)", re.IGNORECASE)
    return [path for path in files if pattern.search(path.name)]
