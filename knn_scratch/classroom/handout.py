"""Write the folder that students get, or the solutions that instructors do."""

import json
import re
import shutil
from os import PathLike
from typing import Any

from knn_scratch import files
from knn_scratch.resources import bundled


def write_handout(folder: str | PathLike[str], solutions: bool = False) -> None:
    """Create `folder`, which must be new or empty."""
    exercises = bundled("exercises")
    with files.creating(folder) as draft:
        draft.mkdir()
        # Contents only: an installed file may be read-only, and a student's must not be.
        for path in (exercises / ("solutions" if solutions else "student")).glob("[!.]*.*"):
            shutil.copyfile(path, draft / path.name)
        if not solutions:
            (draft / "lessons").mkdir()
            for path in (exercises / "lessons").glob("*.md"):
                text = json.dumps(notebook(path.read_text("utf-8")), indent=1)
                (draft / "lessons" / f"{path.stem}.ipynb").write_text(text, "utf-8")


def notebook(markdown: str) -> dict[str, Any]:
    """Return a Jupyter notebook with a code cell for each fenced block of Python."""
    parts = re.split(r"^```python\n(.*?)^```$", markdown, flags=re.MULTILINE | re.DOTALL)
    code: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    cells: list[dict[str, Any]] = [
        {"id": f"cell-{number}", "metadata": {}, "source": part.strip()}
        | (code if number % 2 else {"cell_type": "markdown"})
        for number, part in enumerate(parts)
        if part.strip()
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
