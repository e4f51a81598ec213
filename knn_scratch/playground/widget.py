"""The page as a widget for Jupyter, Colab and VS Code. `play` and `draw` make these."""

import re
from typing import Any

import numpy as np
import traitlets
from anywidget import AnyWidget

from knn_scratch.playground import protocol
from knn_scratch.playground.digits import DigitReader
from knn_scratch.playground.page import WEB
from knn_scratch.playground.scene import Scene

# Each of these imports only from those before it.
MODULES = (
    *("dom", "looks", "tally"),
    *("regions", "plane", "chart", "results", "controls", "gestures", "board", "points"),
    *("pad", "digits"),
    "widget",
)


def _one_module() -> str:
    """Join the JavaScript files, since a widget cannot import files that lie beside it."""
    joined = "\n".join((WEB / f"{name}.js").read_text("utf-8") for name in MODULES)
    return re.sub(r'^import [^;]* from "\./\w+\.js";$', "", joined, flags=re.MULTILINE)


class _Widget(AnyWidget):  # type: ignore[misc]
    """Passes the page's requests to `protocol.answer`, and the replies back."""

    _esm = _one_module()
    _css = (WEB / "playground.css").read_text("utf-8")

    def __init__(self, reader: protocol.ReaderSource | None = None, **state: Any) -> None:
        super().__init__(**state)
        self._reader = reader
        self.on_msg(self._answer)

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        self.send({"id": message["id"], "reply": protocol.answer(message["request"], self._reader)})


class PointsWidget(_Widget):
    """Points to drag. The attributes follow what the user does.

    `X` and `query` are as the distances see them, with the second feature stretched.
    """

    _scene = traitlets.Dict().tag(sync=True)
    _own_scene = traitlets.Dict(allow_none=True).tag(sync=True)

    def __init__(self, scene: Scene) -> None:
        self._class_values = scene.class_values
        is_own = scene.class_values is not None
        super().__init__(_scene=scene.as_json(), _own_scene=scene.as_json() if is_own else None)

    def __repr__(self) -> str:
        return f"<k-NN playground with {len(self.X)} points; a running notebook shows it>"

    @property
    def X(self) -> np.ndarray:
        """The points as they are now: (rows, 2), or (rows, 1) for regression."""
        return Scene.from_json(self._scene).X

    @property
    def y(self) -> np.ndarray:
        """Their labels or targets: (rows,)."""
        scene = Scene.from_json(self._scene)
        if scene.is_regression:
            return scene.y
        values = self._class_values if scene.name == "own" else scene.classes
        return np.asarray(np.asarray(values)[scene.labels])

    @property
    def query(self) -> np.ndarray:
        """The place of the star: (features,)."""
        scene = Scene.from_json(self._scene)
        return scene.features(scene.query)

    @property
    def model(self) -> Any:
        """A model with the chosen settings, fitted to `X` and `y`."""
        return Scene.from_json(self._scene).model().fit(self.X, self.y)


class DigitsWidget(_Widget):
    """A pad to draw on."""

    def __init__(self, reader: DigitReader) -> None:
        super().__init__(lambda: reader)

    def __repr__(self) -> str:
        return "<k-NN drawing pad; a running notebook shows it>"
