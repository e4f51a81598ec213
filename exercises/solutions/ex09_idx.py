"""A solution to exercise 9: reading IDX, the file format of MNIST."""

import gzip

import numpy as np


def parse_idx(content):
    """Return the array in the bytes of an IDX file."""
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    dimensions = content[3]
    shape = np.frombuffer(content, ">u4", count=dimensions, offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * dimensions).reshape(shape)
