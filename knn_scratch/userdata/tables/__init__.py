"""From a spreadsheet to features and labels, in steps: cells, layout, roles, numbers.

This imports pandas, which is slow, so the rest of the kit imports it only when it meets a table.
"""

from knn_scratch.userdata.tables.reading import read_like, read_training

__all__ = ["read_like", "read_training"]
