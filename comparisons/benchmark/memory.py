"""How the kit's time and memory grow with the input."""

import time
import tracemalloc
from collections.abc import Iterator

import click
import inputs
import numpy as np
import peers
from tabulate import tabulate


def cases() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield a name, training rows and queries."""
    data, queries = inputs.images("mnist")
    yield "MNIST", data[:6000], queries
    yield "MNIST", data, queries
    yield "MNIST", data, np.tile(queries, (10, 1))
    yield "MNIST / 255", *inputs.scaled("mnist")
    yield "MNIST standardized", *inputs.standardized("mnist")
    yield "All rows equal, 784-D", np.tile(data[0], (len(data), 1)), queries
    for n_rows, n_queries in [(10**5, 10**5), (10**6, 10**5), (10**5, 10**6)]:
        yield "Gaussian 2-D", *inputs.gaussian(n_rows, n_queries, 2)
        yield "Clustered 2-D", *inputs.clustered(n_rows, n_queries, 2)
        yield "Duplicates 2-D", *(np.round(4 * a) for a in inputs.gaussian(n_rows, n_queries, 2))


def measure(name: str, data: np.ndarray, queries: np.ndarray) -> list[str]:
    """Search twice: once for time and once, slowed by tracing, for peak memory."""
    start = time.perf_counter()
    peers.kit(data, queries, 5)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    peers.kit(data, queries, 5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [name, f"{len(data):,}", f"{len(queries):,}", f"{seconds:.2f} s", f"{peak / 1e6:.0f} MB"]


def print_memory_table() -> None:
    """Print every case."""
    headers = ["data", "rows", "queries", "time", "memory beyond the input"]
    click.echo("\n" + tabulate((measure(*case) for case in cases()), headers, tablefmt="github"))
