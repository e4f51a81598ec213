"""Write results so that a failure leaves nothing half written and nothing is overwritten."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from knn_scratch.errors import InputError


@contextmanager
def creating(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a place to make a file or folder; if all goes well, it then moves to `path`.

    `path` must not exist, unless as an empty folder. That is checked before the work starts.
    """
    target = Path(path).expanduser().resolve()
    _check_free(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not tempfile's folder: on Windows only its owner could open what is made inside it.
    scratch = target.parent / f".knn-{uuid.uuid4().hex[:12]}"
    scratch.mkdir()
    try:
        draft = scratch / target.name
        yield draft
        _check_free(target)
        if not target.is_dir():
            draft.rename(target)
        elif draft.is_dir():  # fill the folder rather than replace it: a shell may be inside
            for entry in draft.iterdir():
                entry.rename(target / entry.name)
        else:
            raise InputError(f"{target} is a folder; give the name of a file.")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _check_free(target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already exists; give another name, or move it away first.")
