"""Hand a user's file or folder to the reader for its kind.

pandas and Pillow are slow to import, so their readers are imported when they are needed.
"""

from os import PathLike
from pathlib import Path
from typing import Any

from knn_scratch.datasets import idx_folder
from knn_scratch.datasets.dataset import Dataset, Examples
from knn_scratch.errors import InputError
from knn_scratch.userdata import formats, mismatch, npz
from knn_scratch.userdata.options import Options


def read_training(path: Path, options: Options) -> Dataset:
    """Return what the file or folder holds, which may or may not include test rows."""
    if path.suffix.lower() not in formats.WORKBOOKS:
        options.refuse(["sheet"], path)
    if formats.is_table(path):
        from knn_scratch.userdata import tables

        options.refuse(["pictures"], path)
        return tables.read_training(path, options)
    options.refuse(["label", "ignore", "keep"], path)
    if path.suffix.lower() == ".npz":
        dataset = npz.read_training(path)
        if not options.trust_scale and options.test is None:
            mismatch.check(dataset.test_data, dataset, f"The test array in {path}")
        return dataset
    if not path.is_dir():
        raise _unknown_kind(path, "For IDX files or pictures, give the folder that holds them.")
    if idx_folder.files_in(path):
        return idx_folder.load(path, str(path))
    from knn_scratch.userdata import pictures

    return pictures.read_training(path, options.pictures)


def read_like(path: Path, dataset: Dataset, options: Options, labeled: bool) -> Examples:
    """Return the rows of another file or folder with the features of `dataset`, not yet scaled."""
    if not path.exists():
        raise InputError(f"There is no file or folder '{path}'; check its name.")
    if path.is_dir() or formats.is_picture(path):  # these are brought to the data set's scale
        from knn_scratch.userdata import pictures

        return pictures.read_like(path, dataset, labeled)
    if formats.is_table(path):
        from knn_scratch.userdata import tables

        found = tables.read_like(path, dataset, options, labeled)
    elif path.suffix.lower() == ".npz":
        found = npz.read_like(path, dataset, labeled)
    else:
        raise _unknown_kind(path, "Save a picture as PNG or JPEG.")
    if not options.trust_scale:
        mismatch.check(found.data, dataset, path)
    return found


def read_queries(source: str | PathLike[str], dataset: Dataset, **options: Any) -> Examples:
    """Read a table, .npz file, picture or folder of pictures for a model of `dataset` to label."""
    found = read_like(Path(source).expanduser(), dataset, Options(**options), labeled=False)
    if dataset.scaler and len(found.data):
        return found._replace(data=dataset.scaler.transform(found.data))
    return found


def _unknown_kind(path: Path, hint: str) -> InputError:
    return InputError(
        f"Cannot tell how to read {path}. Save a table as .csv, .tsv or .xlsx and arrays as .npz, "
        f"and unpack an archive first. {hint}"
    )
