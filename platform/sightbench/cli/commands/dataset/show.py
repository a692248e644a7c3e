from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from sightbench.cli.drafts import version_option
from sightbench.cli.options import json_option, open_site, report

if TYPE_CHECKING:
    from sightbench.site.datasets.models import Version

_MOST_NAMES = 6
_MOST_SKIPPED = 50


@click.command()
@click.argument("dataset")
@version_option
@json_option
def command(dataset: str, number: int | None, as_json: bool) -> None:
    """Show what a dataset holds."""
    open_site()
    from sightbench.site.datasets.models import Dataset

    report_version(Dataset.objects.named(dataset).version(number), as_json)


def report_version(version: "Version", as_json: bool, **more: object) -> None:
    from sightbench.site.accounts.roles import OPERATOR
    from sightbench.site.datasets.summaries import summarise

    summary = summarise(version, OPERATOR) | more
    report(summary, as_json, lambda: "\n".join(_lines(summary, version)))


def _lines(summary: dict[str, Any], version: "Version") -> Iterator[str]:
    boxes = f", {summary['objects']:,} boxes" if summary["objects"] else ""
    yield f"{summary['name']}, version {summary['version']}: {summary['images']:,} images{boxes}"
    yield f"  classes: {_some(summary['classes'])}"
    if bare := sum(not each.labels and each.objects is None for each in version.samples):
        yield f"  without a label: {bare:,}"
    if roles := Counter(sample.role for sample in version.samples if sample.role):
        yield "  roles: " + ", ".join(f"{count:,} {role}" for role, count in roles.most_common())
    if summary["withheld"]:
        why = f"`withheld list {summary['name']}` says why"
        yield f"  withheld from all but its organisers: {summary['withheld']:,} ({why})"
    for name, values in summary["attributes"].items():
        yield f"  {name}: {_some(list(values))}"
    for each in summary["skipped"][:_MOST_SKIPPED]:
        yield f"  skipped {each['path']}: {each['reason']}"
    if (rest := len(summary["skipped"]) - _MOST_SKIPPED) > 0:
        yield f"  skipped {rest:,} more: `dataset show {summary['name']} --json` lists them all"
    for name, outcome in summary.get("boards", {}).items():
        yield f"  board {name}: {outcome}"


def _some(names: list[str]) -> str:
    rest = f", ... ({len(names):,} in all)" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + rest or "none"
