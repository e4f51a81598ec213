"""The kinds of file that the kit reads, by their endings."""

import re
from pathlib import Path

WORKBOOKS = (".xlsx", ".xlsm")
TABLES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".tra", ".tes", ".test", *WORKBOOKS)
# Pillow cannot read an iPhone's .heic, but such a file must get a message, not be passed over.
PICTURES = re.compile(r"\.(png|jpe?g|jfif|bmp|gif|tiff?|webp|avif|hei[cf]|p[bgp]m)", re.IGNORECASE)


def is_table(path: Path) -> bool:
    """Return whether the name is that of a text table or a workbook."""
    return path.suffix.lower() in TABLES and not path.is_dir()


def is_picture(path: Path) -> bool:
    """Return whether the name is that of an image file."""
    return bool(PICTURES.fullmatch(path.suffix))


def visible(folder: Path) -> list[Path]:
    """Return the entries of `folder` in order, without those that systems leave behind."""
    entries = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(entries, key=lambda path: path.name)  # paths sort otherwise on Windows
