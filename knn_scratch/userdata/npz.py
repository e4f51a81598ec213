"""Read NumPy's .npz archives. Pickled objects could run code, so they are never loaded."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from knn_scratch.core import validation
from knn_scratch.errors import InputError
from knn_scratch.userdata.arrays import Arrays, Rows, as_rows
from knn_scratch.userdata.idx import LARGEST_FILE
from knn_scratch.userdata.wording import listing

DATA_NAMES = ("x", "data", "images", "features")
LABEL_NAMES = ("y", "labels", "label", "target", "targets")


def read_training(path: Path) -> Arrays:
    """Read X and y, or Keras's x_train, y_train, x_test and y_test."""
    arrays = _read_arrays(path)
    data_key, label_key = keys = _keys(path, arrays, _part_if_present(arrays, "train"))
    data, labels = _pair(path, arrays, keys)
    test_data, test_labels = data[:0], labels[:0]
    if _part_if_present(arrays, "test"):
        test_keys = _keys(path, arrays, "test")
        test_data, test_labels = _pair(path, arrays, test_keys)
        validation.as_queries(test_data, f"{test_keys[0]} in {path}", data.shape[1])
    stored = arrays[data_key]
    image_shape = _image_shape(_with_colors_last(stored).shape[1:])
    note = f"Predicting the array {label_key!r} from {data_key!r} of shape {stored.shape}."
    return Arrays(data, labels, test_data, test_labels, image_shape, (note,))


def read_rows(path: Path, n_features: int, labeled: bool) -> Rows:
    """Read test rows or queries: the test arrays if there are any, or else X and y."""
    arrays = _read_arrays(path)
    part = _part_if_present(arrays, "test")
    if labeled:
        data, labels = _pair(path, arrays, _keys(path, arrays, part))
    else:
        key = next(iter(arrays)) if len(arrays) == 1 else _key(path, arrays, part, DATA_NAMES)
        data, labels = as_rows(_with_colors_last(arrays[key])), None
    data = validation.as_queries(data, str(path), n_features)
    return Rows(data, labels, [f"{path.name}[{row}]" for row in range(len(data))])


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


def _part_if_present(arrays: dict[str, np.ndarray], part: str) -> str:
    return part if any(part in key.lower() for key in arrays) else ""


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
    data_key, label_key = keys
    rows = as_rows(_with_colors_last(arrays[data_key]))
    data = validation.as_matrix(rows, f"{data_key} in {path}")
    labels = validation.as_labels(arrays[label_key], f"{label_key} in {path}", len(data))
    return data, np.char.decode(labels, "utf-8", "replace") if labels.dtype.kind == "S" else labels


def _with_colors_last(array: np.ndarray) -> np.ndarray:
    """Turn PyTorch's images (n, 3, height, width) into (n, height, width, 3)."""
    has_colors_first = array.ndim == 4 and array.shape[1] == 3 and array.shape[3] not in (1, 3)
    return array.transpose(0, 2, 3, 1) if has_colors_first else array


def _image_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    shape = tuple(size for size in shape if size > 1)  # one channel, first or last
    if len(shape) == 2 or shape[2:] == (3,):
        return shape
    return (28, 28) if shape == (784,) else None
