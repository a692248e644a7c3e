import click

from sightbench.cli.options import json_option, report
from sightbench.cli.servers import backend_at, server_option, token_option
from sightbench.cli.terminal import as_table


@click.command()
@server_option
@token_option
@json_option
def command(server: str | None, token: str | None, as_json: bool) -> None:
    """List the boards, with their leak counts where `dataset check` has run."""
    rows = backend_at(server, token).boards()
    columns = ("name", "dataset", "version", "task", "protocol", "hidden", "leaks", "listed")
    shown = [row | {"hidden": "labels"} if row.get("hidden_labels") else row for row in rows]
    report(rows, as_json, lambda: as_table(shown, columns, "board"))
