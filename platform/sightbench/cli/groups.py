import importlib
import pkgutil

import click

from sightbench.core.product import IS_WHOLE, require_whole_product

COMMANDS = "sightbench.cli.commands"
_OF_THE_CLIENT = {
    "submit",
    "predict",
    "method",
    "method.new",
    "method.check",
    "method.rename",
    "method.delete",
    "board",
    "board.list",
    "board.show",
    "suite",
    "suite.list",
    "suite.show",
}
_OF_THE_HOME = {"contest.create", "contest.delete", "contest.edit", "contest.export"}


class PackageGroup(click.Group):
    """A group whose commands are the modules of a package, each imported only when it is needed."""

    def __init__(self, package: str) -> None:
        module = importlib.import_module(package)
        super().__init__(help=module.__doc__)
        self._modules = {
            each.name.rstrip("_").replace("_", "-"): (f"{package}.{each.name}", each.ispkg)
            for each in pkgutil.iter_modules(module.__path__)
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for name, (module, _) in self._modules.items() if _works_here(module))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        module, is_group = self._modules[cmd_name]
        if not _works_here(module):
            require_whole_product(f"`{ctx.command_path} {cmd_name}`")
        command: click.Command = (
            PackageGroup(module) if is_group else importlib.import_module(module).command
        )
        command.name = cmd_name
        return command


def _works_here(module: str) -> bool:
    name = module.removeprefix(f"{COMMANDS}.")
    is_of_contests = name.partition(".")[0] == "contest" and name not in _OF_THE_HOME
    return IS_WHOLE or is_of_contests or name in _OF_THE_CLIENT
