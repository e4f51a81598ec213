"""Call a student's functions in a child process. Nothing here knows what a right answer is."""

from knn_scratch.classroom.running.messages import Limits, Reply, Target, Task
from knn_scratch.classroom.running.runner import run

__all__ = ["Limits", "Reply", "Target", "Task", "run"]
