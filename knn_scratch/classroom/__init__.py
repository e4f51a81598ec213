"""Courses, a checker that names a student's mistake, and grading. See docs/courses.md."""

from knn_scratch.classroom.own_work import check, check_against
from knn_scratch.classroom.results import Report
from knn_scratch.classroom.running import Limits

__all__ = ["Limits", "Report", "check", "check_against"]
