"""A scene: the points in the plane, the settings of k-NN, and the query."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from knn_scratch.core import validation, voting
from knn_scratch.core.estimators import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    RadiusNeighborsClassifier,
    RadiusNeighborsRegressor,
)
from knn_scratch.errors import InputError
from knn_scratch.playground import fields

METRICS = ("euclidean", "manhattan", "chebyshev")
MOST_POINTS = 1000
MOST_CLASSES = 9  # the page has this many colors and shapes
MOST_K = 50
MOST_STRETCH = 1e15
MOST_SEED = 2**53  # JavaScript rounds larger integers
MARGIN = 0.06  # around a user's points, as a share of their range
SIMILAR_RANGES = 3  # features whose ranges differ by less than this factor get the same scale


@dataclass(frozen=True, eq=False)
class Scene:
    """`points` (rows, 2) lie in a view whose lower left and upper right `corners` are (2, 2).

    For classification, `labels` (rows,) are positions in `classes`. For regression there are no
    `classes`: a point's first coordinate is its feature, and the second is its target.
    `name` and `seed` tell which ready-made set the points started as.
    """

    points: np.ndarray
    labels: np.ndarray
    classes: tuple[str, ...]
    corners: np.ndarray
    query: np.ndarray
    axes: tuple[str, ...] = ("x", "y")
    name: str = "own"
    seed: int = 0
    k: int = 3
    radius: float | None = None
    metric: str = "euclidean"
    weights: str = "uniform"
    stretch: float = 1.0
    # The user's own labels, of which `classes` are the names. The page never sees these.
    class_values: np.ndarray | None = field(default=None, repr=False)

    @classmethod
    def of(cls, X: ArrayLike, y: Any) -> Self:
        """Make a scene of a user's `X` (rows, 2) and labels, or `X` (rows,) and targets."""
        cells = np.asarray(X, object)
        data = validation.as_matrix(cells[:, None] if cells.ndim == 1 else X, "X")
        n_rows, n_features = data.shape
        if n_features > 2:
            raise InputError(
                f"X has {n_features} features, and the playground is a plane; choose two columns."
            )
        if n_rows > MOST_POINTS:
            raise InputError(
                f"X has {n_rows:,} rows; give the playground a sample of at most {MOST_POINTS:,}."
            )
        columns = validation.column_names(X) if cells.ndim == 2 else None
        if n_features == 1:
            try:
                targets = validation.as_targets(y, "y", n_rows)
            except InputError as error:
                raise InputError(f"X has one column, so this is a regression. {error}") from error
            if targets.size != n_rows:
                raise InputError(f"y has shape {targets.shape}; give one number for each row.")
            points = np.column_stack([data, targets])
            values, labels = np.empty(0), np.zeros(n_rows, int)
            axes = [columns[0] if columns else _name_of(X, "x"), _name_of(y, "y")]
        else:
            points = data.astype(np.float64)
            values, labels = voting.encode(validation.as_labels(y, "y", n_rows))
            axes = columns or ["x", "y"]
        if len(values) > MOST_CLASSES:
            raise InputError(
                f"y has {len(values):,} different labels, and the playground shows at most "
                f"{MOST_CLASSES}. Keep fewer classes or, for regression, give X one column."
            )
        corners = _corners_around(points, same_scale=n_features == 2)
        classes, query = tuple(map(str, values)), corners.mean(axis=0)
        names = tuple(map(str, axes))
        return cls(points, labels, classes, corners, query, names, class_values=values)

    @classmethod
    def from_json(cls, value: Any, class_values: np.ndarray | None = None) -> Self:
        """Check a scene that has the form of `as_json`."""
        given = fields.record(value, "scene").get
        points = fields.places(given("points"), "points", 0, MOST_POINTS)
        classes = fields.items(given("classes"), "classes", 0, MOST_CLASSES)
        labels = [
            fields.integer(label, "A label", 0, max(len(classes) - 1, 0))
            for label in fields.items(given("labels"), "labels", len(points), len(points))
        ]
        corners = fields.places(given("corners"), "corners", 2, 2)
        if not (corners[1] - corners[0] >= 1 / fields.LARGEST).all():
            raise InputError("corners must be the lower left of the view, then the upper right.")
        radius = given("radius")
        return cls(
            points,
            np.array(labels, int),
            tuple(map(str, classes)),
            corners,
            query=fields.places([given("query")], "query", 1, 1)[0],
            axes=tuple(map(str, fields.items(given("axes"), "axes", 2, 2))),
            name=str(given("name")),
            seed=fields.integer(given("seed"), "seed", 0, MOST_SEED),
            k=fields.integer(given("k"), "k", 1, MOST_K),
            radius=None if radius is None else fields.number(radius, "radius", 0, fields.LARGEST),
            metric=fields.choice(given("metric"), "metric", METRICS),
            weights=fields.choice(given("weights"), "weights", voting.WEIGHTS),
            stretch=fields.number(given("stretch"), "stretch", 1 / MOST_STRETCH, MOST_STRETCH),
            class_values=class_values,
        )

    def as_json(self) -> dict[str, Any]:
        """Return the scene as the page holds it, and writes it into a link."""
        return {
            name: np.asarray(value).tolist()
            for name, value in vars(self).items()
            if name != "class_values"
        }

    def changed(self, **settings: Any) -> Self:
        """Return a checked copy with other `settings`."""
        return self.from_json(self.as_json() | settings, self.class_values)

    def with_query(self, query: ArrayLike) -> Self:
        """Return a copy with the star in view at `query`, which may omit a regression's target."""
        place = np.ravel(query).tolist()
        if self.is_regression and len(place) == 1:
            place.append(self.query[1])
        scene = self.changed(query=place)
        if ((self.corners[0] <= scene.query) & (scene.query <= self.corners[1])).all():
            return scene
        corners = _corners_around(np.vstack([self.points, scene.query]), not self.is_regression)
        return scene.changed(corners=corners.tolist())

    @property
    def is_regression(self) -> bool:
        """Whether the neighbors are averaged, and do not vote."""
        return not self.classes

    def features(self, places: np.ndarray) -> np.ndarray:
        """Return what the distances go by, for `places` (..., 2): (..., 1) or (..., 2)."""
        return places[..., :1] if self.is_regression else places * [1, self.stretch]

    @property
    def X(self) -> np.ndarray:
        """The training rows (rows, features)."""
        return self.features(self.points)

    @property
    def y(self) -> np.ndarray:
        """The targets, or the positions of the labels in `classes`: (rows,)."""
        return self.points[:, 1] if self.is_regression else self.labels

    @property
    def n_neighbors(self) -> int:
        """The k in use, which is smaller than `k` when there are too few points."""
        return min(self.k, len(self.points))

    def model(self) -> Any:
        """Return the kit's model with these settings, not yet fitted."""
        shared: dict[str, Any] = {"metric": self.metric, "weights": self.weights}
        if self.radius is None:
            by_count = KNeighborsRegressor if self.is_regression else KNeighborsClassifier
            return by_count(self.n_neighbors, **shared)
        if self.is_regression:
            return RadiusNeighborsRegressor(self.radius, **shared)
        return RadiusNeighborsClassifier(self.radius, outlier_label="no neighbors", **shared)


def _name_of(column: object, default: str) -> object:
    """Return the name of a data frame's column."""
    name = getattr(column, "name", None)
    return default if name is None else name


def _corners_around(points: np.ndarray, same_scale: bool) -> np.ndarray:
    """Return a view (2, 2) of `points`. If `same_scale`, try to keep circles round in it."""
    low, high = points.min(axis=0), points.max(axis=0)
    ranges = np.where(high > low, high - low, np.maximum(abs(high), 1))
    if same_scale and ranges.max() < SIMILAR_RANGES * ranges.min():
        ranges[:] = ranges.max()
    return np.asarray((low + high) / 2 + np.outer([-1, 1], ranges * (0.5 + MARGIN)))
