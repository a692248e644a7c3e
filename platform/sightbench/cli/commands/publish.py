from pathlib import Path

import click

from sightbench.cli.options import json_option, open_site, progress_bar, report
from sightbench.core.limits import ANALYSED_RUNS


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--board",
    "boards",
    multiple=True,
    metavar="BOARD",
    help="Only this board, and the suites and contests that lie wholly on those named.",
)
@click.option(
    "--analyses",
    type=click.IntRange(0),
    default=ANALYSED_RUNS,
    show_default=True,
    metavar="N",
    help="How many of each board's first runs get their errors, slices and images.",
)
@click.option("--url", default="", help="Where FOLDER will be served, for its citations.")
@json_option
def command(folder: Path, boards: tuple[str, ...], analyses: int, url: str, as_json: bool) -> None:
    """Write what a visitor sees of the results to FOLDER, as a site that needs no server."""
    open_site()
    from sightbench.site.static_site.publication import publish

    with progress_bar() as progress:
        done = publish(folder, boards, analyses, url, progress)
    count, megabytes = len(done["boards"]), done["bytes"] / 2**20
    lines = [
        f"Published {count:,} board{'s' * (count != 1)} in {done['files']:,} files "
        f"({megabytes:,.1f} MB). Open {folder / 'index.html'}"
    ]
    if done["removed"]:
        lines.append(f"Files of earlier publications that were removed: {done['removed']:,}.")
    if not done["boards"]:
        lines.append("No board is public. Boards show once their dataset is made public.")
    if names := ", ".join(done["without_licence"]):
        lines.append(f"No licence is stated for {names}. Check that you may share the images.")
    report(done, as_json, lambda: "\n".join(lines))
