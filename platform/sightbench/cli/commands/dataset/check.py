from collections.abc import Iterator
from typing import Any

import click

from sightbench.cli.drafts import version_option
from sightbench.cli.options import json_option, open_site, progress_bar, report
from sightbench.core.errors import Refusal

_SHOWN = 10


@click.command()
@click.argument("dataset")
@version_option
@click.option("--quick", is_flag=True, help="Leave out labels, outliers and flawed images.")
@json_option
def command(dataset: str, number: int | None, quick: bool, as_json: bool) -> None:
    """Report wrong labels, copies, leaks, missing classes, stray boxes and flawed images."""
    open_site()
    from sightbench.site.boards.health import health_report
    from sightbench.site.datasets.copies import search_now
    from sightbench.site.datasets.inspections import start_inspection
    from sightbench.site.datasets.models import Dataset
    from sightbench.site.jobs.waits import queue_again, see_through

    version = Dataset.objects.named(dataset).version(number)
    with progress_bar() as progress:
        search = search_now(version, progress)
        if inspection := None if quick else start_inspection(version):
            queue_again(inspection)
            see_through(inspection, progress)
    health = health_report(search, inspection)
    report(health, as_json, lambda: "\n".join(_lines(health)))
    if inspection and not inspection.sightings:
        raise Refusal(f"The labels and images could not be inspected. {inspection.message}")


def _inspected(health: dict[str, Any]) -> dict[str, list[str]]:
    def named(each: dict[str, Any]) -> str:
        return f"{each['path']} at {list(each['box'])}" if each["box"] else str(each["path"])

    if health["suspect_labels"] is None:
        return {}
    return {
        "Suspect labels": [
            f"{named(each)}: labelled {each['label']}, but looks like {each['likelier']}"
            for each in health["suspect_labels"]
        ],
        "Outliers": list(map(named, health["outliers"])),
        "Blurred": health["blurred"],
        "Blank": health["blank"],
        "Very dark": health["dark"],
    }


def _lines(health: dict[str, Any]) -> Iterator[str]:
    def groups(key: str) -> list[str]:
        return [" = ".join(g[:4]) + f" and {len(g) - 4} more" * (len(g) > 4) for g in health[key]]

    sections = {
        "Groups of copies": groups("duplicates"),
        "Of those, under two labels": groups("label_conflicts"),
        "Of those, in test and training sets": groups("across_roles"),
        **{
            f"Leaks on {each['board']}": [
                "{fold}: {test} is tested, and {train} trained on ({kind})".format_map(leak)
                for leak in each["leaks"]
            ]
            for each in health["boards"]
        },
        "Sets with missing classes": [
            f"{gap['by']} {gap['value']} lacks {', '.join(gap['classes'])}"
            for gap in health["missing_classes"]
        ],
        "Boxes outside their image": [
            "{path}: {label} at {box}".format_map(each) for each in health["boxes_outside"]
        ],
        **_inspected(health),
    }
    yield "{name}, version {version}: {images:,} images".format_map(health)
    for title, found in sections.items():
        yield f"{title}: {len(found):,}"
        yield from (f"  {line}" for line in found[:_SHOWN])
        if len(found) > _SHOWN:
            yield f"  and {len(found) - _SHOWN:,} more, which --json lists"
