"""The data migrations, on rows that are made in the tables of the first release."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from sightbench.site.boards import splits
from sightbench.site.boards.holds import holds
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.withholdings import release
from sightbench.site.datasets import manifests, picture_sets
from sightbench.site.leaderboards.ranking import Ranking, Selection
from sightbench.site.methods.models import MethodVersion
from sightbench.site.operations.backups.records import stored_models
from sightbench.site.operations.backups.snapshots import find_snapshot, read_snapshot
from sightbench.site.runs.finals import is_final_entry
from sightbench.site.runs.models import Run, Score, Submission
from sightbench.site.startup import migrate
from tests.conftest import need
from tests.operations.stored_site import STORED
from tests.support.rankings import made_up_split
from tests.support.secrets import sample

pytestmark = pytest.mark.slow
PAST, FUTURE = datetime(2020, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)


@pytest.fixture
def old(transactional_db):
    """The first release's managers, by model name. Its tables stand until `migrate` is called."""
    executor = MigrationExecutor(connection)
    with connection.schema_editor() as editor:
        for model in stored_models():
            if not model._meta.auto_created:
                editor.delete_model(model)
    executor.recorder.flush()
    last = dict(sorted(read_snapshot(find_snapshot(STORED)).migrations))
    MigrationExecutor(connection).migrate(list(last.items()))
    state = executor.loader.project_state(list(last.items()))
    yield SimpleNamespace(**{model.__name__: model.objects for model in state.apps.get_models()})
    migrate()


def add_version(old, name, numbers, **fields):
    dataset = old.Dataset.create(name=name, **{"public": True} | fields)
    manifest = manifests.store([sample(n) for n in numbers])
    return dataset.versions.create(number=1, manifest=manifest, image_count=0, class_count=0)


def add_edition(old, name, version=None, **fields):
    version = version or add_version(old, name, range(4))
    fields |= {"task": "classify", "protocol": "roles", "settings": {}, "limit_values": {}}
    board = old.Board.create(name=name, dataset=version.dataset, **fields)
    folds = splits.store(made_up_split(list(manifests.load(version.manifest))))
    return board.editions.create(
        number=1, version=version, scorer_version=1, folds=folds, fold_sizes=[], notes=[]
    )


def add_method(old, name, origin="local", **fields):
    return old.Method.create(name=name, origin=origin).versions.create(number=1, **fields)


def add_result(old, edition, version, team, public, private, is_best):
    def figures(score):
        return {"score": score, "score_interval": [score, score], "time_ms": None}

    run = old.Run.create(edition=edition, version=version, team=team, published=True)
    shared = {"edition": edition, "entrant": f"team {team.pk}"}
    result = old.Result.create(
        **shared,
        **{"run": run, "published": True, "label": f"{public}", "score": public},
        **{"figures": figures(public), "sketch": b"public"},
        **({"final_figures": figures(private), "final_sketch": b"private"} if private else {}),
    )
    for listing, score in enumerate((public, public, private, private)):
        if score and (is_best or listing % 2 == 0):
            result.entries.create(**shared, listing=listing, score=score, low=score, high=score)
    return run


def test_results_become_scores_and_closed_boards_keep_their_final_entries(old):
    version, team = add_method(old, "ours"), old.Team.create(name="ours")
    sealed = {"hidden": True, "private_share": 0.5}
    rules = {"plain": {}, "open": sealed | {"closes_at": FUTURE}}
    runs = {}
    for name, fields in (rules | {"closed": sealed | {"closes_at": PAST}}).items():
        edition = add_edition(old, name, **fields)
        runs[name] = [
            add_result(old, edition, version, team, public, fields and private, public == 0.9)
            for public, private in ((0.9, 0.1), (0.8, 0.2))
        ]
    old.Carried.create(old=runs["plain"][0], new=runs["plain"][1])
    board = runs["open"][0].edition.board
    board.daily_quota, board.total_quota = 2, 7
    board.save()
    old.Submission.create(board=board, version=version, team=team, run=runs["open"][0])
    migrate()

    def scores(name, entries):
        ranked = Ranking(Board.objects.get(name=name).edition, Selection(entries)).selected()
        return [(each.scored.label, each.scored.figures["score"]) for each in ranked]

    assert scores("plain", "all") == scores("open", "all") == [("0.9", 0.9), ("0.8", 0.8)]
    assert scores("closed", "all") == [("0.8", 0.2), ("0.9", 0.1)]
    assert scores("closed", "best") == [("0.9", 0.1)]
    sketches = [(each.part, bytes(each.sketch)) for each in Score.objects.order_by("part")]
    assert sketches == [(0, b"public")] * 6 + [(1, b"private")] * 4
    assert [run.pk for run in Run.objects.all() if is_final_entry(run)] == [runs["closed"][0].pk]
    assert Run.objects.get(earlier=runs["plain"][0].pk).pk == runs["plain"][1].pk
    submission = Submission.objects.get()
    assert (submission.run_id, submission.board.name) == (runs["open"][0].pk, "open")
    assert submission.phase == submission.board.phase
    assert (submission.phase.daily_quota, submission.phase.total_quota) == (2, 7)


def test_runs_that_loaded_weights_count_as_pretrained(old):
    edition = add_edition(old, "plain")
    vgg, tactode = (add_method(old, name, origin="built-in") for name in ("vgg16", "tactode"))
    ours = add_method(old, "ours", archive="b" * 64, manifest_values={"weights": ["a/b"]})
    cases = [
        (vgg, {}, True),
        (vgg, {"weights": "none"}, False),
        (tactode, {}, False),
        (tactode, {"classifier": "dinov2"}, True),
        (ours, {}, True),
        (add_method(old, "plain", archive="c" * 64), {"like": "vgg16"}, False),
    ]
    for version, params, _ in cases:
        old.Run.create(edition=edition, version=version, params=params)
    migrate()
    assert [run.pretrained for run in Run.objects.order_by("pk")] == [each[2] for each in cases]


def test_versions_get_their_kinds_and_the_weights_of_their_latest_runs(old):
    add_method(old, "theirs", origin="built-in")
    add_method(old, "answers", predictions="a" * 64)
    version = add_method(old, "ours", archive="b" * 64, manifest_values={"weights": ["a/b"]})
    edition = add_edition(old, "plain")
    for pins in ({"a/b/w": "sha256:1"}, {"a/b/w": "sha256:2", "numpy": "2.4"}, {}):
        old.Run.create(edition=edition, version=version, pins=pins)
    migrate()
    assert list(
        MethodVersion.objects.order_by("pk").values_list("kind", "file", "weight_hashes")
    ) == [
        ("built-in", "", {}),
        ("predictions", "a" * 64, {}),
        ("code", "b" * 64, {"a/b/w": "sha256:2"}),
    ]


def test_variants_get_the_board_that_they_stem_from(old):
    base, first, second = (add_edition(old, name) for name in ("base", "first", "second"))
    version = add_method(old, "mine")
    for swept, used in ((base, base), (base, first), (base, first), (first, second)):
        sweep = old.Sweep.create(edition=swept, axis_values=[])
        sweep.cells.create(position=0, run=old.Run.create(edition=used, version=version))
    migrate()
    bases = dict(Board.objects.values_list("name", "variant__base__name"))
    assert bases == {"base": None, "first": "base", "second": "base"}


def test_withholdings_get_their_causes(old):
    add_version(old, "public", range(20, 60))
    first = add_version(old, "secret", range(40), public=False, guarded_roles=[None])
    add_edition(old, "contest", first, hidden=True)
    manifest = manifests.store([sample(n) for n in (*range(40), *range(100, 105))])
    first.dataset.versions.create(number=2, manifest=manifest, image_count=0, class_count=0)
    add_version(old, "left", range(40, 44), guarded_roles=[None])
    for numbers in (range(40), range(100, 105), range(40, 44), range(50, 53)):
        old.Withholding.create(pictures=picture_sets.store(sample(n).pixels for n in numbers))
    migrate()
    assert [
        (hold["dataset"], hold["releasable"], [(c["cause"], c["images"]) for c in hold["causes"]])
        for hold in holds()
    ] == [
        ("left", 4, [("deleted", 4)]),
        ("secret", 0, [("tested", 40), ("arrived", 5)]),
        (None, 3, [("orphaned", 3)]),
    ]
    assert Edition.objects.get().were_public is None
    assert release(None) == 3


def test_closing_times_that_python_cannot_read_are_brought_into_range(old):
    need(connection.vendor == "postgresql", "SQLite never took such a time.")
    with connection.cursor() as cursor:
        for name, moment in (("late", "9999-12-31T23:59-12:00"), ("early", "0001-01-01T00:00+14")):
            add_edition(old, name)
            cursor.execute("UPDATE boards_board SET closes_at = %s WHERE name = %s", [moment, name])
    migrate()
    assert [each.phase.closes_at for each in Board.objects.all()] == [
        datetime(1970, 1, 1, tzinfo=UTC),
        datetime(9999, 12, 30, tzinfo=UTC),
    ]
