"""Read NumPy's .npz archives. Pickled objects could run code, so they are never loaded."""

import math
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from knn_scratch.core import validation
from knn_scratch.datasets.dataset import Dataset, Examples
from knn_scratch.errors import InputError
from knn_scratch.userdata.idx import LARGEST_FILE
from knn_scratch.userdata.wording import listing

DATA_NAMES = ("x", "data", "images", "features")
LABEL_NAMES = ("y", "labels", "label", "target", "targets")


def read_training(path: Path) -> Dataset:
    """Read X and y, or Keras's x_train, y_train, x_test and y_test."""
    arrays = _read_arrays(path)
    keys = _keys(path, arrays, "train" if any("train" in key.lower() for key in arrays) else "")
    data, labels = _pair(path, arrays, keys)
    dataset = Dataset.whole(str(path), data, labels, _image_shape(arrays[keys[0]].shape[1:]))
    note = f"Predicting the array {keys[1]!r} from {keys[0]!r} of shape {arrays[keys[0]].shape}."
    if any("test" in key.lower() for key in arrays):
        test_keys = _keys(path, arrays, "test")
        test_data, test_labels = _pair(path, arrays, test_keys)
        validation.as_queries(test_data, f"{test_keys[0]} in {path}", data.shape[1])
        dataset = replace(dataset, test_data=test_data, test_labels=test_labels)
    return replace(dataset, notes=(note,))


def read_like(path: Path, dataset: Dataset, labeled: bool) -> Examples:
    """Read test rows or queries: the test arrays if there are any, or else X and y."""
    arrays = _read_arrays(path)
    part = "test" if any("test" in key.lower() for key in arrays) else ""
    if labeled:
        data, labels = _pair(path, arrays, _keys(path, arrays, part))
    else:
        key = next(iter(arrays)) if len(arrays) == 1 else _key(path, arrays, part, DATA_NAMES)
        data, labels = _flat(arrays[key]), None
    data = validation.as_queries(data, str(path), dataset.train_data.shape[1])
    return Examples(data, labels, [f"{path.name}[{row}]" for row in range(len(data))])


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= LARGEST_FILE:
            with np.load(path, allow_pickle=False) as arrays:
                return {key: np.asarray(array) for key, array in arrays.items()}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or holds Python objects, which are unsafe to load ({error}). "
            "Save arrays of numbers or text with numpy.savez; labels.astype(str) makes text."
        ) from error
    raise InputError(f"{path} unpacks to {size:,} bytes; the limit is {LARGEST_FILE:,}.")


def _keys(path: Path, arrays: dict[str, np.ndarray], part: str) -> tuple[str, str]:
    if set(arrays) == {"arr_0", "arr_1"}:  # numpy.savez(path, X, y)
        return "arr_0", "arr_1"
    return _key(path, arrays, part, DATA_NAMES), _key(path, arrays, part, LABEL_NAMES)


def _key(path: Path, arrays: dict[str, np.ndarray], part: str, names: tuple[str, ...]) -> str:
    spellings = {spelling for name in names for spelling in (name + part, part + name)}
    matches = [key for key in arrays if key.lower().replace("_", "") in spellings]
    if len(matches) != 1:
        raise InputError(
            f"{path} holds the arrays {listing(arrays) or '(none)'}; "
            "name them X and y, or x_train, y_train, x_test and y_test."
        )
    return matches[0]


def _pair(
    path: Path, arrays: dict[str, np.ndarray], keys: tuple[str, str]
) -> tuple[np.ndarray, np.ndarray]:
    data = validation.as_matrix(_flat(arrays[keys[0]]), f"{keys[0]} in {path}")
    labels = validation.as_labels(arrays[keys[1]], f"{keys[1]} in {path}", len(data))
    return data, np.char.decode(labels, "utf-8", "replace") if labels.dtype.kind == "S" else labels


def _flat(array: np.ndarray) -> np.ndarray:
    return array.reshape(len(array), math.prod(array.shape[1:])) if array.ndim else array


def _image_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    shape = tuple(size for size in shape if size > 1)  # one channel, first or last
    if len(shape) == 2 or shape[2:] == (3,):
        return shape
    return (28, 28) if shape == (784,) else None
