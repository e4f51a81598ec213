"""The OpenCV document, step by step in every implementation."""

import numpy as np
from side_by_side import SideBySide

from knn_scratch.crosscheck import Answer

# The document draws 25 points at random and gives no seed. So we place three blue points at the
# squared distances that it prints (8² + 10², 3² + 13², 2² + 17²) and scatter 22 farther away.
newcomer = np.array([50, 50])
rng = np.random.default_rng(0)
scattered = rng.integers(100, size=(100, 2))
farther = scattered[((scattered - newcomer) ** 2).sum(axis=1) > 293][:22]
points = np.vstack([farther, newcomer + np.array([[2, -17], [8, 10], [-13, 3]])])
colors = np.append(rng.integers(2, size=22), [1, 1, 1])  # 0 is red and 1 is blue

X = np.array([10, 20, 20, 10, 20, 10, 20, 10, 10]).reshape(-1, 1)
y = np.array([1, 1, 2, 2, 1, 2, 1, 1, 1])


def find_nearest_output(answer: Answer) -> str:
    """Show what `findNearest` returns: the neighbors' labels, and squared distances."""
    squared = (answer.distances[0] ** 2).round().astype(int)
    return f"result {answer.labels[0]}, labels {colors[answer.rows[0]]}, distances {squared}"


def shares(answer: Answer) -> str:
    """Show the share of the neighbors that has each label."""
    return str([[round(float(np.mean(y[answer.rows[0]] == label)), 3) for label in (1, 2)]])


document = SideBySide()
document.step(
    "A newcomer among red and blue points",
    (points, colors, [newcomer], 3),
    find_nearest_output,
    printed="result 1, labels [1 1 1], distances [164 178 293]",
)
document.step(
    "predict([[4]]) (five rows are equally near, so the tie rule decides)",
    (X, y, [[4]], 3),
    lambda answer: str(answer.labels),
    printed="[2]",
)
document.step("predict_proba([[0.9]])", (X, y, [[0.9]], 3), shares, printed="[[0.333, 0.667]]")
document.finish()
