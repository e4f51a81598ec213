"""Read IDX, the file format of MNIST.

A file is two zero bytes, a type code, the number of dimensions, each dimension's size
as four bytes, and then the values. All numbers are big-endian.
"""

import io
import math
import struct
from os import PathLike
from pathlib import Path

import numpy as np
from zlib_ng import gzip_ng, zlib_ng  # like gzip and zlib, but twice as fast

from knn_scratch.errors import InputError

DTYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
LARGEST_FILE = 2**31  # bytes, once unpacked
GZIP_MAGIC = b"\x1f\x8b"
GZIP_BEST_RATIO = 1032


def read_idx(path: str | PathLike[str]) -> np.ndarray:
    """Return the array in an IDX file, gzipped or not, whatever its name says."""
    path = Path(path)
    with path.open("rb") as file:
        if not file.peek(2).startswith(GZIP_MAGIC):
            return _parse(file, path, capacity=path.stat().st_size)
        try:  # zlib-ng's type annotations are incomplete
            unpacked = gzip_ng.GzipFile(fileobj=file)  # type: ignore[no-untyped-call]
            return _parse(unpacked, path, capacity=GZIP_BEST_RATIO * path.stat().st_size)
        except (EOFError, zlib_ng.error, gzip_ng.BadGzipFile) as error:  # type: ignore[misc]
            raise _damaged(path, f"is a truncated or corrupt gzip file ({error})") from error


def _parse(stream: io.BufferedIOBase, path: Path, capacity: int) -> np.ndarray:
    dtype, shape = _read_header(stream, path)
    size = math.prod(shape) * dtype.itemsize
    truncated = (
        f"is truncated: its header promises shape {shape}, or {size:,} bytes, but it holds fewer"
    )
    if size > capacity:
        raise _damaged(path, truncated)
    if size > LARGEST_FILE:
        raise InputError(
            f"{path} declares {size:,} bytes; the limit is {LARGEST_FILE:,}. Use a smaller file."
        )
    body = bytearray()  # grows with what is really there, not with what the header claims
    while len(body) <= size and (piece := stream.read(2**20)):
        body += piece
    if len(body) != size:
        raise _damaged(
            path, truncated if len(body) < size else f"holds more than its header's shape, {shape}"
        )
    return np.frombuffer(body, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)


def _read_header(stream: io.BufferedIOBase, path: Path) -> tuple[np.dtype, tuple[int, ...]]:
    magic = stream.read(4)
    if len(magic) < 4:
        raise _damaged(path, "is empty or truncated: it ends within its header")
    if magic[:2] != b"\0\0" or magic[2] not in DTYPES or not 1 <= magic[3] <= 32:
        kind = (
            "a web page, not an IDX file" if magic.lstrip().startswith(b"<") else "not an IDX file"
        )
        raise _damaged(path, f"is {kind}: it starts with {magic!r}")
    sizes = stream.read(4 * magic[3])
    if len(sizes) < 4 * magic[3]:
        raise _damaged(path, "is truncated: it ends within its header")
    shape = struct.unpack(f">{magic[3]}I", sizes)
    if 0 in shape:
        raise _damaged(path, f"is empty: its header gives the shape {shape}")
    return np.dtype(DTYPES[magic[2]]), shape


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(f"{path} {problem}. Download or copy it again.")
