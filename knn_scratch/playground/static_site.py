"""Write the playground and the lessons as files that any web host can serve.

There is no server to ask, so the kit's own Python runs in the visitor's browser, on Pyodide.
"""

import hashlib
import io
import json
import shutil
import zipfile
from collections.abc import Sequence
from importlib import metadata
from os import PathLike
from pathlib import Path

import numpy as np

import knn_scratch
from knn_scratch import datasets, files
from knn_scratch.classroom.lessons import Lesson
from knn_scratch.errors import InputError
from knn_scratch.playground import digits, lesson_pages, samples
from knn_scratch.playground.page import page_files

# The release that the tests run, at the address from which Pyodide's makers publish it.
PYODIDE_VERSION = "314.0.8"
PYODIDE_ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
LOCK_FILE = "pyodide-lock.json"  # tells Pyodide which file holds which package

# The parts of the kit that the page needs. Pyodide offers them numpy alone.
KIT_SOURCES = ("*.py", "core/**/*.py", "images/**/*.py", "recipes/**/*.py", "playground/*.py")
N_IMAGES = 10_000
N_EXAMPLES = 200


def write_site(
    folder: str | PathLike[str],
    lessons: Sequence[Lesson],
    pyodide: str | Path = PYODIDE_ADDRESS,
    n_images: int = N_IMAGES,
    kit: str | None = None,
    run_lessons: bool = False,
) -> None:
    """Create `folder`, which must be new or empty.

    `pyodide` is the address from which visitors get Pyodide, or a folder to copy it from.
    The digits are compared with `n_images` of MNIST. The notebooks install the kit from `kit`.
    """
    with files.creating(folder) as draft:
        draft.mkdir()
        if isinstance(pyodide, Path):
            _copy_pyodide(pyodide, draft / "pyodide")
            pyodide = "pyodide"
        settings = {
            "tab": "points",
            "scene": samples.make("blobs").as_json(),
            "pyodide": pyodide.removesuffix("/") + "/",
        }
        for name, content in page_files(settings, lessons).items():
            (draft / name).write_bytes(content)
        _write_kit(draft / "kit.zip", n_images)
        lesson_pages.write(draft / "lessons", lessons, kit, run_lessons)


def _write_kit(path: Path, n_images: int) -> None:
    """Write the archive that `web/worker.js` unpacks: the Python code, and the digits."""
    package = Path(knn_scratch.__file__).parent
    images = io.BytesIO()
    np.savez_compressed(images, **digits.pack(datasets.load("mnist").sample(n_images, N_EXAMPLES)))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for pattern in KIT_SOURCES:
            for source in sorted(package.glob(pattern)):
                archive.write(source, source.relative_to(package.parent))
        # The core's one other dependency is pure Python. Its files include its license.
        for file in metadata.files("threadpoolctl") or ():
            if file.suffix == ".py" or file.name == "LICENSE":
                archive.writestr(file.as_posix(), file.read_binary())
        archive.writestr("digits.npz", images.getvalue(), zipfile.ZIP_STORED)


def _copy_pyodide(source: Path, target: Path) -> None:
    """Copy Python and numpy, but not the hundreds of other packages of a full release."""
    if missing := [name for name in (*PYODIDE_FILES, LOCK_FILE) if not (source / name).is_file()]:
        raise InputError(
            f"{source} has no {missing[0]}. Give the folder of a release of Pyodide, or the one "
            f"that `npm install pyodide@{PYODIDE_VERSION}` makes, node_modules/pyodide."
        )
    try:
        lock = json.loads((source / LOCK_FILE).read_bytes())
        platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
        python = lock["info"]["python"].rpartition(".")[0]
        numpy_entry = lock["packages"]["numpy"]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{source / LOCK_FILE} is damaged; download Pyodide again.") from error
    wheel = max(source.glob(f"numpy-*-{platform}.whl"), default=None)
    if wheel is None:
        raise InputError(
            f"{source} has no numpy for this Pyodide. This command puts it there:\n"
            f"pip download numpy --no-deps --only-binary :all: --platform {platform} "
            f'--python-version {python} --dest "{source}"'
        )
    target.mkdir()
    for name in (*PYODIDE_FILES, wheel.name):
        shutil.copyfile(source / name, target / name)
    numpy_entry |= {
        "file_name": wheel.name,
        "version": wheel.name.split("-")[1],
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
    }
    (target / LOCK_FILE).write_text(
        json.dumps(lock | {"packages": {"numpy": numpy_entry}}), "utf-8"
    )
