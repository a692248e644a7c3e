"""What the commands of contests share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sightbench.cli.options import Command
from sightbench.cli.servers import account_options, backend_at, server_option, token_option
from sightbench.cli.terminal import as_table

if TYPE_CHECKING:
    from sightbench.client.backend import Row

file_option = click.option(
    "--from",
    "file",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Its contest.toml.",
)
phase_option = click.option("--phase", default="", help="By default, the last that has opened.")


def on_contest(needs_account: bool = False) -> Callable[[Command], Command]:
    """The command gets `contest`, as the Python API has it. Only another site has accounts."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def found(contest: str, server: str | None, token: str | None, **rest: Any) -> int | None:
            from sightbench.client.contests import Contest

            site = backend_at(server, token)
            return command(Contest(site, contest, rest.pop("invitation", "")), **rest)

        placed = account_options(found) if needs_account else server_option(token_option(found))
        return click.argument("contest")(placed)

    return decorate


def written_table(table: "Row") -> str:
    """A phase's, with its baselines below."""
    from sightbench.core.tasks.metric import Metric

    metric = Metric(**table["metric"])
    heading = f"{metric.heading} ({table['part']} part)"
    rows = [
        row
        | {heading: metric.written(row["score"]), "team": row["team"] or "(baseline)"}
        | {"95% interval": metric.written_range(row["score_interval"])}
        for row in (*table["rows"], *table["baselines"])
    ]
    return as_table(rows, ("rank", "team", "method", heading, "95% interval"), "score")
