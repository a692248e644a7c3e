import click

from sightbench.cli.options import json_option, report
from sightbench.cli.servers import backend_at, server_option, token_option
from sightbench.cli.terminal import confirmation, yes_option
from sightbench.core.errors import Refusal


@click.command()
@click.argument("method")
@server_option
@token_option
@yes_option
@json_option
def command(method: str, server: str | None, token: str | None, yes: bool, as_json: bool) -> None:
    """Delete a method that has never run, for good.

    METHOD is NAME or TEAM/NAME.
    """
    if confirmation(method, f"{method} goes with its versions and their checks.", yes) != method:
        raise Refusal("That is not its name, so nothing was deleted.")
    backend_at(server, token).delete_method(method)
    report({"deleted": method}, as_json, lambda: f"Deleted {method}.")
