"""Time the kit beside its exact peers: `tox -e benchmark`, or `tox -e benchmark -- mnist`."""

import json
import platform
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import chart
import click
import jobs
import memory
import planning
import race
import shapes
from threadpoolctl import threadpool_info

from knn_scratch.core.parallel import core_count

REPORTED_SEED = 2029  # the search was tuned on the shapes of seeds 0, 1, 2, 2027 and 2028
LIBRARIES = ("numpy", "scikit-learn", "scipy", "faiss-cpu", "pykdtree")


def all_groups(seed: int) -> dict[str, list[Callable[[], dict[str, Any]]]]:
    """Return, for each group, the functions that measure its rows."""
    races = jobs.groups(seed)
    return {name: [partial(race.race, job) for job in group] for name, group in races.items()} | {
        "planner": [partial(planning.check, shape) for shape in shapes.everyday(seed)],
        "memory": [partial(memory.measure, *case) for case in memory.CASES],
    }


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(all_groups(0))))
@click.option("--seed", default=REPORTED_SEED, help="Draws the everyday shapes.")
@click.option("--save", type=click.Path(path_type=Path), help="A JSON file to update.")
@click.option("--chart", "picture", type=click.Path(path_type=Path), help="A picture to write.")
def main(groups: tuple[str, ...], seed: int, save: Path | None, picture: Path | None) -> None:
    """Run the named GROUPS of jobs, or all."""
    results = json.loads(save.read_text("utf-8")) if save and save.exists() else {}
    setting = {"machine": platform.machine(), "cores": core_count(), "seed": seed}
    setting["blas_kernels"] = sorted(
        {blas.get("architecture") for blas in threadpool_info()} - {None}
    )
    setting |= {library: version(library) for library in LIBRARIES}
    for name, measurements in all_groups(seed).items():
        if groups and name not in groups:
            continue
        rows = []
        for measure in measurements:
            rows.append(measure())
            click.echo(json.dumps(rows[-1]))
        results[name] = {"setting": setting, "rows": rows}
        if "lead" in rows[0]:
            click.echo(f"{name}: geometric mean {geometric_mean(row['lead'] for row in rows):.2f}x")
        if save:
            save.write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    if picture:
        chart.draw(results).savefig(picture, dpi=110)


main()
