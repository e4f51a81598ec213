"""Inputs for `manhattan`. Each function is one check, and yields the variables of the call."""


def short_points(random):
    """Yield points that a student can work by hand. `random` is a numpy RandomState."""
    for features in (1, 2, 2, 3, 3, 4):
        yield {"a": random.randint(-9, 10, features), "b": random.randint(-9, 10, features)}


def long_points(random):
    """Yield fractions, with many features."""
    for features in (50, 784):
        yield {"a": random.rand(features), "b": random.rand(features)}
