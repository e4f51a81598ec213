"""Check other k-NN implementations against the kit. docs/crosscheck.md explains the verdicts."""

from knn_scratch.crosscheck.adapters import IMPLEMENTATIONS, from_knn
from knn_scratch.crosscheck.comparison import Comparison, compare
from knn_scratch.crosscheck.implementation import Answer, Implementation, Method, UnavailableError
from knn_scratch.crosscheck.judge import Agreement, Verdict, judge
from knn_scratch.crosscheck.rounding import Arithmetic

__all__ = [
    "IMPLEMENTATIONS",
    "Agreement",
    "Answer",
    "Arithmetic",
    "Comparison",
    "Implementation",
    "Method",
    "UnavailableError",
    "Verdict",
    "compare",
    "from_knn",
    "judge",
]
