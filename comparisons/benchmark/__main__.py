"""Time the kit beside its exact peers: `tox -e benchmark`, or `tox -e benchmark -- mnist`."""

import os
import platform

import click
import numpy as np
from jobs import JOBS
from memory import print_memory_table
from race import Job, race
from tabulate import tabulate


def duration(seconds: float) -> str:
    """Return a time with three digits and a fitting unit."""
    unit, factor = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{seconds * factor:,.0f} s" if seconds >= 1000 else f"{seconds * factor:.3g} {unit}"


def table_row(job: Job) -> list[str]:
    """Run one job and describe the outcome."""
    click.echo(job.name, err=True)
    ours, *peers = race(job)
    peers.sort(key=lambda peer: peer.seconds)
    rival = next(peer for peer in peers if peer.name not in job.shown_beside)
    described = [f"{peer.name} {'~' * peer.scaled}{duration(peer.seconds)}" for peer in peers]
    ratio = rival.seconds / ours.seconds
    return [job.name, duration(ours.seconds), f"{ratio:.1f}x", job.target, "; ".join(described)]


@click.command()
@click.argument("words", nargs=-1)
def main(words: tuple[str, ...]) -> None:
    """Run the jobs whose names contain any of WORDS, or all. `memory` selects that table."""
    click.echo(f"{platform.machine()}, {os.cpu_count()} cores, numpy {np.__version__}\n")
    jobs = [job for job in JOBS if not words or any(w.lower() in job.name.lower() for w in words)]
    headers = ["job", "kit", "lead", "target", "peers"]
    click.echo(tabulate(map(table_row, jobs), headers, tablefmt="github"))
    if not words or "memory" in words:
        print_memory_table()


main()
