"""Write the folder that students get, or the solutions that instructors do."""

import re
import shutil
from os import PathLike
from typing import Any

from knn_scratch import files
from knn_scratch.classroom.lessons import write_lessons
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
            write_lessons(draft / "lessons")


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
