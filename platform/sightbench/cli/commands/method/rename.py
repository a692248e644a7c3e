import click

from sightbench.cli.options import json_option, report
from sightbench.cli.servers import backend_at, server_option, token_option


@click.command()
@click.argument("method")
@click.argument("name")
@server_option
@token_option
@json_option
def command(method: str, name: str, server: str | None, token: str | None, as_json: bool) -> None:
    """Rename a method, while none of its results is published.

    METHOD is NAME or TEAM/NAME.
    """
    backend_at(server, token).rename_method(method, name)
    report({"renamed": method, "name": name}, as_json, lambda: f"{method} is now called {name}.")
