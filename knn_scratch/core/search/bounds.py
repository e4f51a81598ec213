"""Lower bounds on squared distances that survive rounding. docs/exactness.md derives them.

|x - q|^2 = |x|^2 + |q|^2 - 2 x.q, so with two extra columns it is a single dot product:

    row    [   x,  |x|^2,    1   ]
    query  [ -2q,    1,    |q|^2 ]

We call this *lifting*. Each squared length is first reduced by more than all rounding
errors together can add, so the computed product is never above the true value.
"""

import numpy as np

from knn_scratch.core.search.frame import NO_LIMIT, Frame

UNDERFLOW_ALLOWANCE = 2.0**-70


def relative_error(n_features: int, dtype: type[np.floating]) -> float:
    """Return gamma: a dot product x.q is off by at most gamma |x| |q|, in any order of adding."""
    worst = (n_features + 4) * float(np.finfo(dtype).eps) / 2
    return worst / (1 - worst) if worst < 0.01 else np.inf


def lift(rows: np.ndarray, frame: Frame) -> np.ndarray:
    """Lift `rows` (n, features) to (n, features + 2)."""
    lifted = np.empty((len(rows), rows.shape[1] + 2), frame.dtype)
    squares = frame.place(rows, out=lifted[:, :-2])
    _append_lengths(lifted, squares, margin=8 * relative_error(rows.shape[1], frame.dtype))
    return lifted


def lift_projected(
    projected: np.ndarray, squares: np.ndarray, margin: float, out: np.ndarray
) -> None:
    """Lift points known by a few coordinates (n, axes) and their full squared lengths (n,).

    All the other coordinates are replaced by one: their length. Two vectors' dot product is
    at most the product of their lengths, so the distance can only come out too small.
    `out` has shape (n, axes + 3).
    """
    out[:, :-3] = projected
    rest = squares * (1 + margin) + UNDERFLOW_ALLOWANCE - np.vecdot(projected, projected)
    out[:, -3] = np.sqrt(rest)
    _append_lengths(out, squares, margin)


def projection_margin(axes: np.ndarray) -> float:
    """Return the margin for `lift_projected` on nearly orthonormal `axes` (features, axes)."""
    n_features, n_axes = axes.shape
    gamma = relative_error(n_features, axes.dtype.type)
    precise = axes.astype(np.float64)
    skew = float(np.linalg.norm(precise.T @ precise - np.eye(n_axes)))
    skew += 2 * n_axes * relative_error(n_features, np.float64)  # the line above rounds too
    eta = skew + n_axes**0.5 * gamma * (1 + skew)
    return float((2 * eta + eta**2 + 8 * gamma) * (1 + eta) ** 2)


def as_probes(lifted: np.ndarray) -> np.ndarray:
    """Turn lifted rows into lifted queries."""
    probes: np.ndarray = -2 * lifted
    probes[:, -2], probes[:, -1] = lifted[:, -1], lifted[:, -2]
    return probes


def out_of_reach(lifted: np.ndarray) -> np.ndarray:
    """Return a row for `lifted` whose bound is above every limit."""
    row = np.zeros(lifted.shape[1], lifted.dtype)
    row[-2] = 2 * NO_LIMIT
    return row


def _append_lengths(lifted: np.ndarray, squares: np.ndarray, margin: float) -> None:
    lifted[:, -2] = squares * (1 - margin) - UNDERFLOW_ALLOWANCE
    lifted[:, -1] = 1
