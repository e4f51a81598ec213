"""What the tests of the checker share."""

import json
from pathlib import Path

from click.testing import CliRunner

from knn_scratch.classroom import submission
from knn_scratch.classroom.checker import check_submission
from knn_scratch.classroom.course import load_course
from knn_scratch.cli import main

CASES = Path(__file__).with_name("hard_submissions")
KNN = """\
import numpy as np
def knn(training_data, training_labels, x, n):
    rows = np.linalg.norm(training_data.astype(float) - x, axis=1).argsort()[:n]
    return np.bincount(training_labels[rows]).argmax(), rows
"""
EVERY_CHECK = [exercise.with_default_points() for exercise in load_course().exercises]


def knn_command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def notebook(cells):
    """Return a notebook with a text cell before each code cell."""
    pairs = [pair for cell in cells for pair in [("markdown", "Text"), ("code", cell)]]
    listed = [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in pairs]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def checked(runner, *paths, exercises=EVERY_CHECK):
    """Check the exercises in `paths` as `check` does, but without starting another worker."""
    found = submission.find(paths, exercises)
    return check_submission(found, list(found.targets), runner)


def lost(report):
    """Return the status of each check that earned nothing."""
    return {c.name: c.status for each in report.exercises for c in each.checks if c.failure}


def first_failure(report):
    return next(each.failure for each in report.exercises[0].checks if each.failure)
