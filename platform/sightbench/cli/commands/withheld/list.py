from collections.abc import Iterator
from typing import Any

import click

from sightbench.cli.options import json_option, open_site, report


@click.command()
@click.argument("dataset", required=False)
@json_option
def command(dataset: str | None, as_json: bool) -> None:
    """List what is withheld and why: on the whole site, or of DATASET's images."""
    open_site()
    from sightbench.site.boards.holds import holds
    from sightbench.site.datasets.models import Dataset

    found = holds(Dataset.objects.named(dataset) if dataset else None)
    lines = [line for hold in found for line in _lines(hold)]
    report(found, as_json, lambda: "\n".join(lines) or "No image is withheld.")


def _lines(hold: dict[str, Any]) -> Iterator[str]:
    release = f"`sightbench withheld release {hold['dataset'] or '--orphans'}`"
    yield f"Withheld for {hold['dataset'] or 'deleted datasets'}:"
    yield from ("  {images:,}: {reason}".format_map(cause) for cause in hold["causes"])
    if hold["search_error"]:
        yield f"  The search failed, and {release} tries it again: {hold['search_error']}"
    if hold["releasable"]:
        yield f"  No board there needs {hold['releasable']:,} of them: {release}"
