from typing import Any

import click

from sightbench.cli.board_options import fold_lines, report_board, rule_options
from sightbench.cli.options import json_option, key_values, open_site, report
from sightbench.cli.terminal import busy


@click.command()
@click.argument("board")
@click.option("--dataset", required=True)
@click.option("--protocol", required=True, help="regime-a, regime-b, spaced, roles or k-fold.")
@click.option("--task", default="classify", help="classify (default), detect, read or keypoints.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=key_values,
    help="A setting of the protocol (train=4), or a limit on methods (query_s=1).",
)
@click.option("--hidden", is_flag=True, help="Keep test images and labels from researchers.")
@click.option(
    "--private-share",
    type=float,
    default=0,
    metavar="FRACTION",
    help="Of a hidden board's test images, to count only once it has closed.",
)
@rule_options
@click.option("--dry-run", is_flag=True, help="Show the folds, and create nothing.")
@json_option
def command(
    board: str, dataset: str, protocol: str, dry_run: bool, as_json: bool, **options: Any
) -> None:
    """Create a board, and freeze its folds."""
    open_site()
    from sightbench.boards.creating import create_board, new_board
    from sightbench.datasets.models import Dataset

    found = Dataset.objects.named(dataset)
    given = {name: value for name, value in options.items() if value is not None}
    if dry_run:
        from sightbench.curation.previews import preview_board

        with busy("making folds"):
            preview = preview_board(new_board(board, found, protocol, **given))
        report(preview, as_json, lambda: "\n".join([preview["summary"], *fold_lines(preview)]))
    else:
        with busy("making folds"):
            created = create_board(board, found, protocol, **given)
        report_board(created, as_json)
