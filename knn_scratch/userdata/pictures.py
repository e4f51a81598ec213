"""Read image files: a folder with one subfolder for each label, or pictures to be labeled."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_scratch.datasets.dataset import Dataset, Examples
from knn_scratch.errors import InputError
from knn_scratch.images import photo
from knn_scratch.userdata.formats import is_picture, visible
from knn_scratch.userdata.wording import counted, listing

MOST_FILES = 150_000
READY_MADE = 32  # images of one size, at most this large, are a data set as they are
LONGEST_SIDE = 64  # of plain pictures, once resized
PARTS = ({"train", "training"}, {"test", "testing"})


def read_training(folder: Path, kind: str | None) -> Dataset:
    """Read LABEL/*.png, or train/LABEL/*.png and test/LABEL/*.png."""
    # A folder named train that holds only pictures is a label, as among kinds of vehicle.
    parts = [p for p in visible(folder) if p.is_dir() and any(map(Path.is_dir, visible(p)))]
    train, test = (next((p for p in parts if p.name.lower() in names), None) for names in PARTS)
    paths, labels = _labeled(train or folder)
    conventions, treatment = _choose_conventions(paths[:: -(-len(paths) // 24)], kind)
    dataset = Dataset.whole(str(folder), _rows(paths, conventions), labels, conventions.shape)
    note = f"Predicting the folder's name from {counted(len(paths), 'picture')}, {treatment}."
    # Ready-made images may follow conventions of their own, which can be measured when needed.
    measurable = conventions.size is None and max(conventions.shape) <= READY_MADE and not kind
    dataset = replace(dataset, conventions=None if measurable else conventions, notes=(note,))
    if train and test:
        paths, labels = _labeled(test)
        return replace(dataset, test_data=_rows(paths, conventions), test_labels=labels)
    return dataset


def read_like(source: Path, dataset: Dataset, labeled: bool) -> Examples:
    """Read a picture, or a folder of them, in the manner of the images of `dataset`."""
    if dataset.image_shape is None:
        raise InputError(f"{dataset.name} does not hold images; give a table in place of {source}.")
    conventions = dataset.conventions or photo.Conventions.of(
        dataset.train_data, dataset.image_shape
    )
    if labeled:
        paths, labels = _labeled(source)
        data = np.array([_row(path, conventions) for path in paths])
        return Examples(data, labels, list(map(str, paths)))
    rows, refused = {}, []
    for path in _pictures_in(source) if source.is_dir() else [source]:
        try:
            rows[str(path)] = _row(path, conventions)
        except InputError as error:
            refused.append(str(error))
    if not rows and not refused:
        raise InputError(f"{source} holds no pictures; give PNG or JPEG files.")
    data = np.reshape(list(rows.values()), (len(rows), dataset.train_data.shape[1]))
    return Examples(data, None, list(rows), refused=tuple(refused))


def _rows(paths: list[Path], conventions: photo.Conventions) -> np.ndarray:
    return np.array([_row(path, conventions).round().astype(np.uint8) for path in paths])


def _row(path: Path, conventions: photo.Conventions) -> np.ndarray:
    try:
        return conventions.apply(photo.open_picture(path))
    except photo.UnreadableError as error:
        raise InputError(f"Cannot read {path}: {error}.") from error


def _pictures_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for path in visible(folder):
        found += [path] if is_picture(path) else _pictures_in(path) if path.is_dir() else []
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


def _choose_conventions(sample: list[Path], kind: str | None) -> tuple[photo.Conventions, str]:
    sizes, in_color, written = [], False, 0
    for picture in map(photo.open_picture, sample):
        sizes.append(picture.size)
        in_color |= bool(np.ptp(np.asarray(picture.resize((32, 32)).convert("RGB")), axis=2).any())
        written += kind is None and photo.is_writing(picture)
    ready_made = len(set(sizes)) == 1 and max(sizes[0]) <= READY_MADE
    if kind == "writing" or (not ready_made and written > 0.6 * len(sample)):
        return photo.MNIST, "cropped and centered as handwriting (--pictures plain only resizes)"
    usual = np.median(sizes, axis=0)
    width, height = np.ceil(usual / max(1, usual.max() / LONGEST_SIDE)).astype(int).tolist()
    shape = (height, width, 3) if in_color else (height, width)
    return photo.Conventions(shape), f"at {width} x {height} in {'color' if in_color else 'gray'}"
