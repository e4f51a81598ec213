"""Check single settings."""

from numbers import Integral, Real

from knn_scratch.errors import InputError


def as_neighbor_count(k: object, name: str, n_rows: int) -> int:
    """Return `k` as an int from 1 to `n_rows`."""
    if isinstance(k, bool) or not isinstance(k, Integral):
        raise InputError(f"{name} must be an integer, such as 5, but is {k!r}.")
    count = int(k)
    if count < 1:
        raise InputError(f"{name} must be at least 1, but is {count}.")
    if count > n_rows:
        raise InputError(
            f"{name} is {count}, but the number of rows to choose from is only {n_rows}; "
            "ask for fewer neighbors or add training data."
        )
    return count


def as_radius(radius: object) -> float:
    """Return `radius` as a float that is at least 0."""
    if isinstance(radius, bool) or not isinstance(radius, Real) or not float(radius) >= 0:
        raise InputError(f"radius must be a number that is at least 0, but is {radius!r}.")
    return float(radius)


def as_thread_count(n_jobs: object) -> int | None:
    """Return `n_jobs` as None or a nonzero int."""
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs is {n_jobs!r}; give a number of threads, or -1 for all cores.")
    return int(n_jobs)
