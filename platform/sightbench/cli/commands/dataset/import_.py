from typing import Any

import click

from sightbench.cli.commands.dataset.show import report_version
from sightbench.cli.options import json_option, key_values, open_site, progress_bar


def _first_boxes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    boxes = {}
    for text in given:
        video, _equals, corners = text.rpartition("=")
        try:
            x0, y0, x1, y1 = map(float, corners.split(","))
        except ValueError:
            raise click.BadParameter(f"{corners!r} is not of the form X0,Y0,X1,Y1.") from None
        boxes[video] = x0, y0, x1, y1
    return boxes


@click.command()
@click.argument("source")
@click.option("--name", required=True, help="The dataset to create, or to add a version to.")
@click.option(
    "--format",
    help="Only for an ambiguous source: folders, names, pattern, csv, coco, voc, yolo, coil, "
    "aloi, tactode, oxford or video.",
)
@click.option("--pattern", help="Reads labels and attributes from paths: '{technician}/{label}/*'.")
@click.option("--role", type=click.Choice(["template", "train", "test"]), help="For every image.")
@click.option(
    "--attribute",
    "attributes",
    multiple=True,
    metavar="KEY=VALUE",
    callback=key_values,
    help="For every image: technician=ana.",
)
@click.option("--public", is_flag=True, help="Let everyone see the dataset and its boards.")
@click.option("--fps", default=2.0, show_default=True, help="Frames to take per second of video.")
@click.option(
    "--annotate",
    type=click.Choice(["none", "segment", "track"]),
    default="none",
    help="Box the object in each frame: on a plain ground, or by following it from the first.",
)
@click.option(
    "--box",
    "first_boxes",
    multiple=True,
    metavar="[VIDEO=]X0,Y0,X1,Y1",
    callback=_first_boxes,
    help="Track this box of the first frame.",
)
@click.option("--crop", is_flag=True, help="Keep only the boxed part of each frame.")
@json_option
def command(source: str, name: str, as_json: bool, **options: Any) -> None:
    """Import a folder, an archive, a video or the address of one."""
    open_site()
    from sightbench.datasets.downloading import local_copy
    from sightbench.datasets.formats.video import likelier_pattern
    from sightbench.datasets.importing import import_dataset
    from sightbench.fields import checked_name

    checked_name("dataset", name)
    with progress_bar() as progress, local_copy(source, progress) as (location, called):
        version = import_dataset(location, name, called=called, progress=progress, **options)
    report_version(version, as_json)
    if (
        version.number == 1
        and not options["pattern"]
        and (pattern := likelier_pattern(version.samples))
    ):
        click.echo(
            f"The folders were taken for classes. If they are technicians, run `dataset delete "
            f"{name}`, and import again with --pattern '{pattern}'.",
            err=True,
        )
