"""Each of the catalogue's commands, on small sources in the published layouts."""

import shlex
import tarfile

import pytest
from msgspec.structs import replace

from sightbench.site.boards import catalogue
from sightbench.site.boards.models import Board
from tests.imports.sources import encoded, noise, pictures, write, zipped

OBJECTS = range(1, 4)
SHOTS = [f"l{light}c{camera}" for light in range(1, 9) for camera in (1, 2, 3)]
VIEWS = {f"H1to{view}p": "1 0 0\n0 1 0\n0 0 1\n" for view in range(2, 7)}
TILES = pictures(*(f"{kind}/{kind}-tile/{n}.png" for kind in ("motion", "logic") for n in (1, 2)))
CODES = pictures("2mpx/code1/img_1.png") | {"2mpx/code1/code1.txt": "motion-tile,logic-tile\n"}
BOX = "0 0.5 0.5 0.5 0.5\n1 0.2 0.2 0.2 0.2\n"


def aloi(shots):
    return pictures(*(f"png2/{n}/{n}_{shot}.png" for shot in shots for n in OBJECTS))


def oxford(scene):
    """Each archive holds its files at the top, and only its name says which scene it is."""
    return VIEWS | {f"img{n}.ppm": encoded(noise((scene, n)), "PPM") for n in range(1, 7)}


LAYOUTS = {
    "coil-100.zip": {"coil-100/convertGroupppm2png.pl": "#!/usr/bin/perl"}
    | pictures(*(f"coil-100/obj{n}__{angle}.png" for n in OBJECTS for angle in range(0, 360, 5))),
    "aloi_red2_view.tar": aloi(f"r{angle}" for angle in range(0, 360, 5)),
    "aloi_red2_ill.tar": aloi(SHOTS),
    "aloi_red2_col.tar": aloi(f"i{110 + 10 * step}" for step in range(12)),
    "wrightbros/": pictures(*(f"{t}/{d}/{n}.png" for t in "abc" for d in "xy" for n in range(6))),
    "templates/": pictures("motion_tile-350.png", "logic_tile-350.png"),
    "tiles/": TILES,
    "tactode_small/": CODES,
    "tactode_big/": CODES,
    "motherboards/": pictures("train/1.png", "test/1.png")
    | {"train/1.txt": BOX, "test/1.txt": BOX},
    "dark-objects/": pictures(*(f"{name}_{n}.png" for name in ("fan", "iron") for n in range(3))),
}


def lay_out(name, folder):
    files = LAYOUTS.get(name) or oxford(name)
    if name.endswith("/"):
        write(folder / name, files)
    elif name.endswith(".zip"):
        (folder / name).write_bytes(zipped(files))
    else:
        with tarfile.open(folder / name, "w:gz" if name.endswith(".gz") else "w") as archive:
            archive.add(write(folder / f"{name}.files", files), ".")


@pytest.mark.parametrize("name", catalogue.items())
def test_each_command_creates_its_papers_boards(db, tmp_path, served, monkeypatch, name):
    item = catalogue.items()[name]
    names = [each.rpartition("/")[2] or each for each in item.sources]
    for each in names:
        lay_out(each, tmp_path)
    sources = [each if each.endswith("/") else served + each for each in names]
    monkeypatch.setattr(catalogue, "items", lambda: {name: replace(item, sources=sources)})
    monkeypatch.chdir(tmp_path)
    (listed,) = catalogue.listing()
    version, boards = catalogue.install(name, shlex.split(listed["command"])[4:])
    assert (version.skipped, boards) == ([], dict.fromkeys(item.boards, "created"))
    folds = {each.name: each.edition.fold_sizes[0] for each in Board.objects.all()}
    for board, (train, test) in {"aloi-view": (22, 50), "aloi-illumination": (11, 25)}.items():
        if board in folds:
            assert (folds[board]["train"], folds[board]["test"]) == (3 * train, 3 * test)
