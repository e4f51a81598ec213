"""Read a text file as people save it."""

from pathlib import Path

from knn_scratch.errors import InputError


def read_text(path: Path, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """Return the text with plain line ends, and a note if its encoding had to be guessed."""
    from bs4 import UnicodeDammit  # slow to import

    # It follows a byte-order mark, and otherwise takes the first of these that fits.
    tried = [encoding] if encoding else ["utf-8", "windows-1252"]
    decoded = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=tried)
    text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    is_unicode = used.startswith("utf")
    if "\0" in text or (encoding and not is_unicode and used != encoding.lower()):
        raise InputError(
            f"{path} is not text in {' or '.join(tried)}; "
            "save it as 'CSV UTF-8', or name its encoding with `encoding`."
        )
    note = f"Read {path.name} as {used} text; if letters look wrong, use `encoding`."
    if "\r" in text:  # lines end in \r\n on Windows, and in \r on old Macs
        text = text.replace("\r", "" if "\r\n" in text else "\n")
    return text, () if encoding or is_unicode else (note,)
