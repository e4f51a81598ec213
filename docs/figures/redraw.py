"""Redraw the gallery: run each script in examples/, and save its figure in this folder."""

import io
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
from PIL import Image

HERE = Path(__file__).resolve().parent


def redraw(script: Path, folder: Path) -> Path:
    """Run `script` with no window, and save what it would have shown as a small PNG."""
    plt.switch_backend("agg")
    with patch.object(plt, "show"), patch.object(sys, "argv", [str(script)]):
        runpy.run_path(str(script), run_name="__main__")
    (number,) = plt.get_fignums()
    plt.savefig(buffer := io.BytesIO(), format="png", dpi=90)
    plt.close(number)
    picture = folder / f"{script.stem}.png"
    Image.open(buffer).convert("RGB").quantize().save(picture, optimize=True)
    return picture


if __name__ == "__main__":
    for example in sorted((HERE.parents[1] / "examples").glob("*.py")):
        print(redraw(example, HERE))
