"""`cv2.ml.KNearest`."""

import numpy as np

from knn_scratch.core import voting
from knn_scratch.crosscheck.implementation import (
    Answer,
    Implementation,
    Method,
    UnavailableError,
    pip,
)
from knn_scratch.crosscheck.rounding import Arithmetic
from knn_scratch.errors import InputError

# Two of these installed together break each other, so every remedy removes them all first.
_DISTRIBUTIONS = (
    "opencv-python opencv-python-headless opencv-contrib-python opencv-contrib-python-headless"
)


def _load() -> str:
    try:
        import cv2
    except ModuleNotFoundError as error:
        install = pip('install "opencv-python>=4.10.0.84,<5"')
        raise UnavailableError(f"OpenCV is not installed. Run:\n  {install}") from error
    except ImportError as error:  # usually a server without libGL
        remedy = _replace_with('"opencv-python-headless>=4.10.0.84,<5"')
        raise UnavailableError(f"OpenCV does not load ({error}). {remedy}") from error
    version = f"OpenCV {getattr(cv2, '__version__', '(damaged)')}"
    # Version 5, installed over 4, leaves an empty cv2.ml.
    if not hasattr(getattr(cv2, "ml", None), "KNearest"):
        remedy = _replace_with("opencv-contrib-python")
        raise UnavailableError(f"{version} has no cv2.ml; from 5 on it is in contrib. {remedy}")
    return version


def _replace_with(requirement: str) -> str:
    return f"Run:\n  {pip(f'uninstall -y {_DISTRIBUTIONS}')}\n  {pip(f'install {requirement}')}"


def _run(
    data: np.ndarray, labels: np.ndarray, queries: np.ndarray, k: int, method: Method
) -> Answer:
    import cv2

    method.require_plain("OpenCV")
    if len(data) > 2**24:
        raise InputError("OpenCV cannot number more than 2**24 rows; use fewer training rows.")
    samples, newcomers = (np.ascontiguousarray(each, np.float32) for each in (data, queries))

    def find_nearest(responses: np.ndarray) -> tuple[np.ndarray, ...]:
        model = cv2.ml.KNearest.create()
        model.setIsClassifier(not method.regression)
        model.train(samples, cv2.ml.ROW_SAMPLE, responses.astype(np.float32))
        return tuple(model.findNearest(newcomers, k)[1:])

    # OpenCV reports neighbors' labels, not rows: search once with each row as its own label.
    _, rows, squared = find_nearest(np.arange(len(data)))
    if method.regression:
        predicted = find_nearest(labels)[0][:, 0]
    else:
        classes, codes = voting.encode(labels)
        predicted = classes[find_nearest(codes)[0][:, 0].astype(int)]
    return Answer(rows.astype(int), np.sqrt(squared, dtype=float), predicted)


OPENCV = Implementation("opencv", _run, _load, Arithmetic(np.float32), takes_method=True)
