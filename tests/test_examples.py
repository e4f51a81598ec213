import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


@pytest.mark.slow
@pytest.mark.parametrize("script", EXAMPLES, ids=lambda script: script.stem)
def test_an_example_draws_a_figure(script, tmp_path):
    redraw = runpy.run_path(ROOT / "docs/figures/redraw.py")["redraw"]
    with Image.open(redraw(script, tmp_path)) as picture:
        assert np.mean(np.asarray(picture.convert("L")) < 200) > 0.01


def test_the_gallery_shows_every_example():
    gallery = (ROOT / "docs/gallery.md").read_text("utf-8")
    assert EXAMPLES
    for script in EXAMPLES:
        assert f"(../examples/{script.name})" in gallery
        assert f"(figures/{script.stem}.png)" in gallery
        assert (ROOT / f"docs/figures/{script.stem}.png").is_file()
