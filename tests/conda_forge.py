"""Install programs from conda-forge in a private folder, with neither conda nor root."""

import asyncio

import click


def install(packages, folder, platform=None):
    """Install `packages` for `platform`, by default this computer's, unless that is done."""
    import rattler

    finished = folder / "finished.txt"
    if finished.exists() and finished.read_text() == str(packages):
        return
    if platform:
        target = {"platforms": [platform, "noarch"]}
    else:
        target = {"virtual_packages": rattler.VirtualPackage.detect()}
    records = asyncio.run(rattler.solve(["conda-forge"], packages, **target))
    megabytes = sum(record.size or 0 for record in records) / 1e6
    click.echo(
        f"Installing {', '.join(packages)} from conda-forge in {folder}: "
        f"a {megabytes:.0f} MB download. Delete .tox to remove it."
    )
    installation = rattler.install(
        records,
        folder,
        cache_dir=folder.with_name(f"{folder.name}-downloads"),
        platform=platform and rattler.Platform(platform),
        show_progress=False,
    )
    asyncio.run(installation)
    finished.write_text(str(packages))
