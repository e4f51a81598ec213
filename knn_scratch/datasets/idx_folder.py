"""Assemble a data set from a folder of IDX files named as MNIST's are."""

import re
from pathlib import Path

import numpy as np

from knn_scratch.datasets.dataset import Dataset
from knn_scratch.errors import InputError
from knn_scratch.userdata.idx import read_idx


def load(folder: Path, name: str) -> Dataset:
    """Read the training files and the test files, if there are any."""
    files = files_in(folder)
    train, train_labels = _read_part(folder, files, "train")
    image_shape = train.shape[1:] if train.ndim > 2 else None
    if not _named(files, "t10k|test", "images|labels"):
        return Dataset.whole(name, _flat(train), train_labels, image_shape)
    test, test_labels = _read_part(folder, files, "t10k|test")
    if test.shape[1:] != train.shape[1:]:
        raise InputError(
            f"In {folder}, training images have shape {train.shape[1:]} "
            f"and test images {test.shape[1:]}; use files from one data set."
        )
    return Dataset(name, _flat(train), train_labels, _flat(test), test_labels, image_shape)


def files_in(folder: Path) -> list[Path]:
    """Return the files that are named as IDX files of images or labels."""
    # One level down too: some archives unpack each file into a folder of its own name.
    paths = [*folder.glob("*"), *folder.glob("*[uU][bB][yY][tT][eE]*/*")]
    files = sorted(path for path in paths if path.is_file() and not path.name.startswith("."))
    return _named(files, "train|t10k|test", "images|labels")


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
        example = (
            f"{part.split('|', maxsplit=1)[0]}-{content}-idx{3 if content == 'images' else 1}-ubyte"
        )
        raise InputError(
            f"{folder} has no file named like {example} or {example}.gz; add it there."
        )
    array = read_idx(matches[0])
    for other in matches[1:]:  # usually the same file, packed and unpacked
        if not np.array_equal(array, read_idx(other)):
            raise InputError(
                f"{matches[0]} and {other} differ; move one of them out of the folder."
            )
    return matches[0], array


def _named(files: list[Path], part: str, content: str) -> list[Path]:
    pattern = re.compile(rf"({part})[-_. ]({content})([-_.]idx|[-_.]ubyte|\.gz$|$)", re.IGNORECASE)
    return [path for path in files if pattern.search(path.name)]


def _flat(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), -1)
