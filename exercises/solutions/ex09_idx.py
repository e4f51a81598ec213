"""Exercise 9: reading IDX, the file format of MNIST.

Return the uint8 array that is stored in `content`, in the shape that its header gives.

    content   the bytes of a file, as from Path("train-labels-idx1-ubyte.gz").read_bytes()

If the first two bytes are 1f 8b, in hexadecimal, the file is gzipped: unpack it first. Then:

    bytes 0, 1, 2   always 00 00 08
    byte 3          the number of dimensions: 1, 2 or 3
    next            the size of each dimension in four bytes, the highest byte first
    the rest        the values, one byte each, from 0 to 255; the last index changes fastest

Example: bytes.fromhex("00000802 00000001 00000002 07ff") holds [[7, 255]].

Check your work with: knn check ex09_idx.py
"""

import gzip

import numpy as np


def parse_idx(content):
    """Return the array in the bytes of an IDX file."""
    # BEGIN SOLUTION
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    dimensions = content[3]
    shape = np.frombuffer(content, ">u4", count=dimensions, offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * dimensions).reshape(shape)
    # END SOLUTION


# Hints. Read one at a time, when you are stuck.
# 1. content[3] is a number, and content[4:8] is four bytes. gzip.decompress unpacks.
# 2. int.from_bytes(four_bytes, "big") reads one size.
# 3. np.frombuffer reads all the values at once, and can skip the header. Then reshape.
