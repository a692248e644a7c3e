"""For commands that use either the local home or another site."""

from typing import TYPE_CHECKING

import click

from sightbench.cli.options import Command, open_site
from sightbench.core.product import IS_WHOLE

if TYPE_CHECKING:
    from sightbench.client.backend import Backend

# Scripts set SIGHTBENCH_SERVER for `submit` and still read their home, so where there is one,
# only the option leads away from it.
server_option = click.option(
    "--server",
    metavar="URL",
    required=not IS_WHOLE,
    envvar=None if IS_WHOLE else "SIGHTBENCH_SERVER",
    show_envvar=True,
    help="The site, in place of the local home." if IS_WHOLE else "The site's address.",
)
token_option = click.option(
    "--token", help="From your account page there. By default, SIGHTBENCH_TOKEN."
)


def account_options(command: Command) -> Command:
    """For a command that acts as an account, which only a site's address has."""
    server = click.option(
        "--server", required=True, metavar="URL", envvar="SIGHTBENCH_SERVER", show_envvar=True
    )
    token = click.option(
        "--token", envvar="SIGHTBENCH_TOKEN", show_envvar=True, help="From your account page there."
    )
    return server(token(command))


def backend_at(server: str | None, token: str | None) -> "Backend":
    if server is not None:
        from sightbench.client.remote import Remote

        return Remote(server, token)
    open_site()
    from sightbench.site.local_home import LocalHome

    return LocalHome()
