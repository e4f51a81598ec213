"""Work `knn play` or `knn draw` with a real mouse, check what happens, and time the response.

    xvfb-run -s "-screen 0 1280x800x24" python tests/drive_windows.py play|draw FOLDER [OPTIONS]

The window runs in this process, so that its state can be seen; screenshots go to FOLDER.
"""

import gc
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import ImageGrab

from knn_scratch.cli import main
from knn_scratch.playground import window
from knn_scratch.playground.playground import Playground
from knn_scratch.playground.sketchpad import Sketchpad


class Mouse:
    def __init__(self, figure):
        self.canvas, self.delays = figure.canvas, []
        self.canvas.manager.show()
        self.canvas.start_event_loop(0.5)

    def do(self, *action):
        """Send one event, and time the window until it has nothing left to do."""
        subprocess.run(["xdotool", *map(str, action)], check=True)
        time.sleep(0.02)
        start = time.perf_counter()
        self.canvas.flush_events()
        self.delays.append(time.perf_counter() - start)

    def move(self, transform, place):
        x, y = transform.transform(place)
        widget = self.canvas.get_tk_widget()
        bottom = widget.winfo_rooty() + widget.winfo_height()
        self.do("mousemove", round(widget.winfo_rootx() + x), round(bottom - y))

    def drag(self, transform, *places, button=1):
        self.move(transform, places[0])
        self.do("mousedown", button)
        for place in places[1:]:
            self.move(transform, place)
        self.do("mouseup", button)

    def choose(self, buttons, number):
        label = buttons.labels[number].get_window_extent()
        self.drag(buttons.ax.transAxes, buttons.ax.transAxes.inverted().transform(label).mean(0))


def play(board, mouse, screenshot):
    plane, n_points = board.plane.transData, len(board.data)
    screenshot("start")
    mouse.choose(board.new_class, 2)
    for place in (15, 85), (22, 90), (10, 92):
        mouse.drag(plane, place)
    assert board.labels[n_points:].tolist() == ["green"] * 3
    mouse.drag(plane, *np.linspace(board.query, (16, 90), 12))
    assert board.vote.prediction == "green"
    mouse.drag(plane, *np.linspace(board.data[-1], (90, 8), 12))
    assert np.allclose(board.data[-1], (90, 8), atol=0.5)
    assert n_points + 2 not in board.vote.rows
    mouse.drag(plane, (90, 8), button=3)
    assert len(board.data) == n_points + 2
    mouse.drag(plane, *np.linspace(board.query, (35, 65), 5))
    mouse.drag(board.k.ax.transData, (3, 0.5), (25, 0.5), (15, 0.5), (7, 0.5))
    assert len(board.vote.rows) == 7
    mouse.choose(board.metric, 1)
    mouse.choose(board.weights, 1)
    steps = np.abs(board.data - board.query).sum(axis=1)
    assert np.allclose(board.vote.weights, 1 / np.sort(steps)[:7])
    screenshot("changed")


def draw(sketch, mouse, screenshot):
    pad, turn = sketch.pad.transData, np.linspace(0, 2 * np.pi, 25)
    screenshot("start")
    digits = {
        0: [np.column_stack([90 + 30 * np.sin(turn), 80 - 50 * np.cos(turn)])],
        7: [[(70, 60), (140, 58), (210, 60), (165, 150), (120, 250)]],
        3: [[(90, 60), (160, 45), (190, 85), (130, 135), (195, 175), (165, 235), (85, 225)]],
        4: [[(110, 40), (70, 150), (210, 150)], [(175, 50), (165, 250)]],
    }
    for digit, strokes in digits.items():
        mouse.drag(sketch.button.ax.transAxes, (0.5, 0.5))
        assert (sketch.strokes, sketch.vote) == ([], None)
        for stroke in strokes:
            mouse.drag(pad, *stroke)
        assert sketch.vote.prediction == digit
    screenshot("four")
    mouse.drag(pad, (100, 100), button=3)
    mouse.drag(pad, (100, 100))
    assert (len(sketch.strokes), sketch.vote) == (1, None)  # a dot is no digit


def drive():
    (shown,) = (each for each in gc.get_objects() if type(each) in (Playground, Sketchpad))
    mouse = Mouse(shown.figure)
    steps = play if command == "play" else draw
    steps(shown, mouse, lambda name: ImageGrab.grab().save(Path(folder, f"{command}-{name}.png")))
    median, slowest = 1000 * np.quantile([d for d in mouse.delays if d > 0.003], [0.5, 1])
    print(f"{len(mouse.delays)} events: median {median:.0f} ms, slowest {slowest:.0f} ms")


if __name__ == "__main__":
    command, folder, *options = sys.argv[1:]
    window.show = drive
    main([command, *options])
