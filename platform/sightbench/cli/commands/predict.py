import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sightbench.cli.options import json_option, params_option, progress_bar
from sightbench.cli.servers import backend_at, server_option, token_option

if TYPE_CHECKING:
    from sightbench.core.predict.answers import Prediction


@click.command()
@click.argument("board")
@click.argument("method")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@params_option
@click.option("--fold", help="Whose training images to fit on.  [default: the first]")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
)
@json_option
@click.option(
    "--draw",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Also write each image with its answer, into a new folder.",
)
@click.option(
    "--fps",
    type=click.FloatRange(0, 1000, min_open=True),
    help="Frames a second to take from a video.  [default: all]",
)
@server_option
@token_option
def command(
    board: str,
    method: str,
    paths: tuple[str, ...],
    params: dict[str, object],
    fold: str | None,
    format_: str,
    as_json: bool,
    draw: Path | None,
    fps: float | None,
    server: str | None,
    token: str | None,
) -> int:
    """Fit a method on a board's training images, and answer for your own.

    METHOD is as for `evaluate`, or one that the site holds, as [TEAM/]NAME[@VERSION]. Each PATH is
    an image, a video, a folder or an archive.
    """
    from sightbench.client.sites import Site
    from sightbench.core.predict.drawings import Drawings
    from sightbench.core.predict.inputs import is_video, listed
    from sightbench.core.predict.outputs import WRITERS
    from sightbench.core.predict.recogniser import MethodFailed

    problems: list[str] = []

    def answered() -> Iterator["Prediction"]:
        """What was answered before the method failed is still printed, whole."""
        try:
            for each in predictions:
                if each.error:
                    problems.append(f"{each.picture.path}: {each.error}")
                if drawings:
                    drawings.add(recogniser.task, each)
                yield each
        except MethodFailed as failure:
            problems.append(f"{failure.log}{failure}")

    with ExitStack() as held:
        files = held.enter_context(listed(paths))
        drawings = Drawings(draw, files) if draw else None
        found = Site(backend_at(server, token)).board(board)
        try:
            recogniser = held.enter_context(found.fit(method, params, fold=fold or 0))
        except MethodFailed as failure:
            click.echo(failure.log, err=True, nl=False)
            raise
        progress = held.enter_context(progress_bar())
        predictions = held.enter_context(closing(recogniser.predictions(files, fps, progress)))
        write = WRITERS["json" if as_json else format_]
        pieces = write(recogniser.task, any(map(is_video, files)), answered())
        # As text, Windows would double CSV's line ends, and refuse labels outside its code page.
        sys.stdout.buffer.writelines(map(str.encode, pieces))
        sys.stdout.buffer.flush()
    for problem in problems:
        click.echo(problem, err=True)
    return int(bool(problems))
