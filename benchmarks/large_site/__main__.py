"""`python -m benchmarks.large_site SHARE` fills SIGHTBENCH_HOME with a share of the papers' sizes.

The site holds all that the rows of `tests/access` name, so that each row can be timed on it.
"""

import pickle
import sys
from itertools import cycle
from types import SimpleNamespace

import cv2
import numpy as np
from django.conf import settings
from msgspec.structs import replace

from benchmarks.large_site import WHOLE
from sightbench.site.startup import open_site

open_site()

from sightbench.core.pictures.pixels import pixel_hash  # noqa: E402
from sightbench.core.samples import Object, Sample  # noqa: E402
from sightbench.site.accounts.models import Team, User  # noqa: E402
from sightbench.site.boards.creation import create_board  # noqa: E402
from sightbench.site.datasets.versions import add_samples  # noqa: E402
from sightbench.site.demo.tiles import CLASSES  # noqa: E402
from sightbench.site.methods.models import Method, MethodVersion  # noqa: E402
from sightbench.site.runs.models import FoldRecord, Run, Submission  # noqa: E402
from sightbench.site.storage import blobs  # noqa: E402
from tests.access.world import add_people, build_world  # noqa: E402
from tests.scenes.scene_boards import answered_run, careless_boxes, careless_rows  # noqa: E402
from tests.support.rankings import crowd  # noqa: E402

_SIDE = 16


def build(share):
    size = SimpleNamespace(**{name: max(round(n * share), 4) for name, n in WHOLE.items()})
    samples = _stored_samples(size.images, size.classes)
    board = create_board("tiles-a", add_samples("tiles", samples, public=True).dataset, "regime-a")
    (folder := settings.HOME / "world").mkdir()
    world = build_world(folder, board, add_people())
    _add_scene_boards(samples[: size.frames])
    for number in range(size.teams // 20):
        dataset = add_samples(f"small-{number}", samples[: 2 * size.classes], public=True).dataset
        create_board(f"small-{number}", dataset, "k-fold", settings={"folds": 2})
    _add_entries(world, size.runs, size.teams)
    (folder / "world.pickle").write_bytes(pickle.dumps(world))


def _stored_samples(count, classes):
    random, samples = np.random.default_rng(0), []
    # The rows name the demo's classes.
    names = [*(f"object-{n}" for n in range(classes - len(CLASSES))), *CLASSES]
    for number in range(count):
        pixels = random.integers(0, 256, (_SIDE, _SIDE, 3), np.uint8)
        view, label = divmod(number, classes)
        samples.append(
            Sample(
                path=f"{names[label]}/{view}.png",
                file=blobs.stage(cv2.imencode(".png", pixels[..., ::-1])[1].tobytes()),
                pixels=pixel_hash(pixels),
                width=_SIDE,
                height=_SIDE,
                label=names[label],
                attributes={"technician": f"t{view % 3}", "angle": str(view)},
            )
        )
    blobs.settle([sample.file for sample in samples])
    return samples


def _add_scene_boards(frames):
    """Eight tiles in each frame."""
    tiles = [Object(f"tile-{n}", (2 * n, 0, 2 * n + 2, 8)) for n in range(8)]
    rows = tuple((tiles[n].label, tiles[n + 1].label) for n in range(0, 8, 2))
    scenes = [replace(each, label=None, objects=tuple(tiles), rows=rows) for each in frames]
    dataset = add_samples("scenes", scenes, public=True).dataset
    for task, method, answer in (
        ("detect", "shape", careless_boxes),
        ("read", "tactode", careless_rows),
    ):
        board = create_board(task, dataset, "k-fold", task=task, settings={"folds": 2})
        answered_run(board, method, answer)


def _add_entries(world, count, team_count):
    """Teams that have a member and a method each, and their submissions, which have all run."""
    last = Run.objects.latest("pk").pk
    crowd(world.board, count, kinds=5, teams=team_count)
    teams = list(Team.objects.filter(name__startswith=world.board.name))
    User.objects.bulk_create(User(username=f"user-{team.pk}", team=team) for team in teams)
    methods = Method.objects.bulk_create(
        Method(name=f"method-{team.pk}", origin=Method.Origin.UPLOAD, team=team) for team in teams
    )
    code = {"code_hash": world.version.code_hash, "file": world.version.file}
    for version in MethodVersion.objects.bulk_create(
        MethodVersion(method=method, number=1, **code) for method in methods
    ):
        Run.objects.filter(team=version.method.team).update(version=version)
    runs = list(Run.objects.filter(pk__gt=last, verdict="ok"))
    records = [list(run.fold_records.all()) for run in (world.run, world.baseline_run)]
    FoldRecord.objects.bulk_create(
        FoldRecord(run=run, fold=record.fold, transcript=record.transcript)
        for run, folds in zip(runs, cycle(records))
        for record in folds
    )
    done = {"phase": world.board.phase, "board": world.board, "state": "done", "verdict": "ok"}
    Submission.objects.bulk_create(
        Submission(run=run, version_id=run.version_id, team_id=run.team_id, **done) for run in runs
    )


if __name__ == "__main__":
    build(float(sys.argv[1]))
