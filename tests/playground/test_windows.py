import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib import pyplot
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from knn_scratch.cli import main
from knn_scratch.playground.playground import Playground


@pytest.mark.display
@pytest.mark.parametrize("command", ["play", "draw", "draw -k 5"])
def test_with_a_real_mouse(tmp_path, monkeypatch, command):
    monkeypatch.setenv("MPLBACKEND", "TkAgg")
    name, *options = command.split()
    driver = [sys.executable, Path(__file__).with_name("drive_windows.py"), name, tmp_path]
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1280x800x24"]
    result = subprocess.run([*screen, *driver, *options], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr  # matplotlib only prints what a callback raises
    assert len(list(tmp_path.glob("*.png"))) == 2


@pytest.mark.parametrize(("command", "instead"), [("play", "plots.regions"), ("draw", "predict")])
def test_without_a_display_there_is_advice(command, instead):
    pyplot.switch_backend("agg")
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 2
    assert "Cannot open a window" in result.stderr
    assert instead in result.stderr


def test_the_last_point_stays_and_k_shrinks_to_fit():
    canvas = FigureCanvasAgg(Figure())
    board = Playground(canvas.figure, n_points=3, k=9)
    for remaining in 2, 1, 1:
        x, y = board.plane.transData.transform(board.data[0])
        canvas.callbacks.process("button_press_event", MouseEvent("", canvas, x, y, button=3))
        assert len(board.data) == len(board.vote.rows) == remaining


def test_only_handwriting_can_be_drawn(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.eye(10), y=np.arange(10) % 2)
    result = CliRunner().invoke(main, ["draw", str(tmp_path / "a.npz")])
    assert result.exit_code == 2
    assert "classes of handwriting" in result.stderr
