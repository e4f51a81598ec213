"""Fetch files into the data cache, once, and check them every time."""

import os
from dataclasses import dataclass
from pathlib import Path

from knn_scratch.errors import DownloadError


@dataclass(frozen=True)
class Source:
    """Where a data set's files come from: a base address, and each file's SHA-256."""

    name: str
    url: str
    checksums: dict[str, str]

    def fetch(self) -> Path:
        """Return the folder that holds all of the files, downloading those that it lacks."""
        import pooch  # slow to import, and MNIST does not need it

        cache = Path(os.environ.get("KNN_SCRATCH_DATA") or pooch.os_cache("knn-scratch"))
        folder = cache.expanduser().absolute() / self.name
        for file, checksum in self.checksums.items():
            try:
                pooch.retrieve(self.url + file, f"sha256:{checksum}", fname=file, path=folder)
            except (OSError, ValueError) as error:
                raise DownloadError(self._instructions(folder / file, error)) from error
        return folder

    def _instructions(self, path: Path, error: Exception) -> str:
        state = "is damaged or another version (wrong checksum)" if path.exists() else "is missing"
        reason = (
            "the download had the wrong checksum"
            if isinstance(error, ValueError)
            else type(error).__name__
        )
        addresses = "".join(f"\n  {self.url}{file}" for file in self.checksums)
        return (
            f"{self.name}: {path.name} {state}, and fetching it failed ({reason}).\n"
            f"On a computer that is online, download{addresses}\n"
            f"and put the result in\n  {path.parent}\n"
            f"or set KNN_SCRATCH_DATA to a folder that has it under {self.name}/."
        )
