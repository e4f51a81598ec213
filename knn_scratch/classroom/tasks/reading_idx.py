"""The task of reading IDX, the file format of MNIST."""

import gzip
import struct
from functools import partial
from typing import Any

import numpy as np

from knn_scratch.classroom.tasks import inputs
from knn_scratch.classroom.tasks.task import (
    Ability,
    Case,
    Check,
    Difficulty,
    Inputs,
    Mistake,
    Step,
    Task,
    unchanged,
)

_SMALL = [(2,), (5,), (1, 2), (2, 3), (1, 2, 2), (2, 1, 3), (3, 4, 2), (2, 28, 28)]


def _cases(
    drawn: Inputs, shapes: list[Any] = _SMALL, top: int = 99, zipped: bool = False
) -> list[Case]:
    random = inputs.generator(drawn, "idx")
    arrays = (top - random.randint(100, size=shape) for shape in shapes)
    return [Case(data=array.astype(np.uint8), zipped=zipped) for array in arrays]


def _content(case: Case) -> bytes:
    header = struct.pack(f">4B{case.data.ndim}I", 0, 0, 8, case.data.ndim, *case.data.shape)
    content = header + case.data.tobytes()
    return gzip.compress(content, mtime=0) if case.zipped else content


def _parse(case: Case, convert: Step = unchanged, arrange: Step = unchanged, **_: Step) -> Any:
    return arrange(convert(case.data))


def _objection(case: Case, answer: Any) -> str:
    right = answer == case.data.tolist()
    return "" if right else f"The file holds other values, in shape {case.data.shape}."


_LARGE_SIZES = Difficulty(
    partial(_cases, shapes=[(256,), (300, 2), (2, 1, 260)]),
    lambda case: case.but(data=case.data[(slice(100),) * case.data.ndim]),
    [Mistake("one byte of a size", "It works if every size is below 256. A size has four bytes.")],
)
_ZIPPED = Difficulty(
    partial(_cases, zipped=True),
    lambda case: case.but(zipped=False),
    [Mistake("gzip not unpacked", "It works once the content is unpacked. Use gzip.decompress.")],
    control_is_exact=True,
)

READING_IDX = Task(
    {"content": _content},
    _parse,
    _objection,
    Difficulty(_cases),
    [Ability("values and shape")],
    [
        Check("values above 127", [Difficulty(partial(_cases, top=255))], 2),
        Check("sizes above 255", [_LARGE_SIZES], 2),
        Check("gzip", [_ZIPPED], 2),
    ],
    [
        Mistake(
            "signed bytes",
            "Values above 127 come out negative. The type is np.uint8, not np.int8.",
            "convert",
            [lambda values: values.view(np.int8)],
        ),
        Mistake(
            "values rescaled",
            "It divides the values by 255. Return them as they are in the file.",
            "convert",
            [lambda values: values / 255],
        ),
        Mistake(
            "wrong shape",
            "The values are right, but not their shape. Reshape to the sizes in the header.",
            "arrange",
            [
                np.ravel,
                np.squeeze,
                lambda values: values.reshape(len(values), -1),
                lambda values: values.reshape(len(values), -1) if values.ndim > 1 else values,
                lambda values: values.reshape(values.shape[::-1]),
            ],
        ),
        Mistake(
            "column order",
            "It fills the array column by column. In IDX the last index changes fastest.",
            "arrange",
            [lambda values: values.ravel().reshape(values.shape, order="F")],
        ),
        Mistake(
            "always unpacks",
            "This content is not gzipped. Unpack it only if it starts with the bytes 1f 8b.",
            symptom="^BadGzipFile",
        ),
        Mistake(
            "byte order",
            "It reads a size as a multiple of 16,777,216. IDX puts the highest byte first: "
            'say "big" or ">".',
            symptom=r"shape \((16777216|33554432),",
        ),
    ],
    guards_inputs=False,  # bytes cannot be changed
    instead_of_loop="np.frombuffer reads all the values at once.",
)
