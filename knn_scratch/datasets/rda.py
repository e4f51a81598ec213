"""Read R's saved data without R."""

from pathlib import Path

import numpy as np


def read_table(path: Path) -> np.ndarray:
    """Return the numeric matrix or data frame in an .rda file, with shape (rows, columns)."""
    import rdata  # takes about a second to import

    # The raw parse tree is enough, and much faster than a conversion to pandas.
    table = rdata.parser.parse_file(path).object.value[0]
    if isinstance(table.value, list):  # a data frame is a list of columns
        return np.array([column.value for column in table.value]).T
    return np.reshape(table.value, table.attributes.value[0].value, order="F")
