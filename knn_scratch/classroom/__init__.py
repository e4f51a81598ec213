"""Exercises, a checker that names a student's mistake, and grading. See docs/exercises.md."""

from knn_scratch.classroom.checking import check
from knn_scratch.classroom.results import Report
from knn_scratch.classroom.running import Limits

__all__ = ["Limits", "Report", "check"]
