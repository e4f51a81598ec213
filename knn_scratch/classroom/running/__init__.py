"""Run a student's code in a process of its own. Nothing here knows what a right answer is."""

from knn_scratch.classroom.running.messages import Limits, Reply, Target
from knn_scratch.classroom.running.runner import Cancelled, Runner, Session, encoded

__all__ = ["Cancelled", "Limits", "Reply", "Runner", "Session", "Target", "encoded"]
