from pathlib import Path

import click

from sightbench.cli.contests import file_option
from sightbench.cli.options import json_option, open_site, report


@click.command()
@click.argument("contest")
@file_option
@json_option
def command(contest: str, file: Path, as_json: bool) -> None:
    """Create a contest, on boards or suites that exist."""
    open_site()
    from sightbench.core.contest_files import read_definition
    from sightbench.site.accounts.roles import OPERATOR
    from sightbench.site.contests.definitions import create_contest, summary

    found = create_contest(contest, read_definition(file, file.name), OPERATOR)
    report(summary(found), as_json, lambda: f"Saved {found}, at {found.get_absolute_url()}")
