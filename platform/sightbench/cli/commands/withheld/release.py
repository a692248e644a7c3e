import click

from sightbench.cli.board_options import ask_consent, screen_here
from sightbench.cli.options import json_option, open_site, report
from sightbench.cli.terminal import yes_option


@click.command()
@click.argument("dataset", required=False)
@click.option("--orphans", is_flag=True, help="What was withheld for datasets that are gone.")
@yes_option
@json_option
def command(dataset: str | None, orphans: bool, yes: bool, as_json: bool) -> None:
    """Stop keeping back what none of DATASET's hidden boards needs any more."""
    if orphans == bool(dataset):
        raise click.UsageError("Name a dataset, or else give --orphans.")
    open_site()
    from sightbench.site.boards.withholdings import release, spare_pixels
    from sightbench.site.datasets.models import Dataset

    holder = Dataset.objects.named(dataset) if dataset else None
    if spare := len(spare_pixels(holder)):
        ask_consent(f"Images that would show wherever they stand, with labels: {spare:,}.", yes)
    released = release(holder)
    if holder and holder.guarded_roles:
        screen_here(holder)
    report({"released": released}, as_json, lambda: f"Images released: {released:,}.")
