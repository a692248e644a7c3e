from pathlib import Path
from typing import Any

import click

from sightbench.cli.options import json_option, open_site, progress_bar, report


@click.command()
@click.argument("dataset")
@click.argument("target", type=click.Path(path_type=Path))
@click.option("--format", default="folders", help="folders (default), coco, voc or yolo.")
@click.option("--version", type=int, help="By default the latest, or the board's.")
@click.option("--board", help="Add the folds of this board.")
@json_option
def command(dataset: str, target: Path, as_json: bool, **options: Any) -> None:
    """Write a dataset to a new folder or .zip file, with Croissant metadata unless Parquet."""
    open_site()
    from sightbench.site.accounts.roles import OPERATOR
    from sightbench.site.boards.exports import Export, save
    from sightbench.site.datasets.models import Dataset
    from sightbench.site.datasets.summaries import count_withheld

    export = Export(Dataset.objects.named(dataset), OPERATOR, **options)
    with progress_bar() as progress:
        save(export.files(progress), target)
    images, withheld = len(export.samples), count_withheld(export.version)
    summary = {"name": dataset, "version": export.version.number, "images": images}
    summary |= {"format": options["format"], "target": str(target), "withheld": withheld}
    text = f"Wrote {images:,} images of {export.version} to {target}."
    if withheld:
        text += f" Hidden boards withhold {withheld:,} of them, so do not pass it to entrants."
    report(summary, as_json, lambda: text)
