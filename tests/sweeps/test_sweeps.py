from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.exceptions import PermissionDenied

from sightbench.core.errors import Refusal
from sightbench.site.boards.creation import create_board
from sightbench.site.boards.models import Board
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.datasets.secrecy import Cause, withhold
from sightbench.site.demo.tile_photos import PATTERN, write_tile_photos
from sightbench.site.leaderboards.rows import leaderboard
from sightbench.site.methods.models import Method
from sightbench.site.methods.versions import resolve_method
from sightbench.site.runs.models import Run
from sightbench.site.sweeps.grids import Axis
from sightbench.site.sweeps.lifecycle import cancel_sweep, queue_sweep, sweep_here
from sightbench.site.sweeps.models import Sweep
from sightbench.site.sweeps.plots import _curves, plot
from sightbench.site.sweeps.tables import results_of
from tests.access.world import finished_run

# Right for one class, and so for one image in as many as there are classes.
GUESS = """
class Method:
    def __init__(self, answers=True):
        assert answers in (True, False), "answers is true or false"
        self.answers = answers

    def fit(self, examples):
        self.label = examples[0].label

    def classify(self, image):
        return self.label if self.answers else None
"""


@pytest.fixture
def guess(tmp_path):
    (tmp_path / "guess.py").write_text(GUESS)
    return str(tmp_path / "guess.py")


@pytest.fixture
def halves(dataset):
    return create_board("halves", dataset, "k-fold", settings={"folds": 2})


@pytest.fixture
def upload(guess, board, people):
    version = resolve_method(guess)
    version.method.origin, version.method.team = Method.Origin.UPLOAD, people.researcher.team
    version.method.save()
    finished_run(board, version, published=False)
    return version


def test_a_sweep_crosses_settings_with_parameters(halves, guess, people):
    sweep = sweep_here(halves.edition, [guess], {"classes": [2, 4]}, {"answers": [True, False]})
    results = results_of(sweep, people.maintainer)
    assert [each.score for each in results.outcomes] == [0.5, 0, 0.25, 0]
    scores = results.tables[0]
    assert scores.headings == ["classes", "true", "false"]
    assert [cells[0][0] for _, cells in scores.rows] == ["50.00% ± 0.00", "25.00% ± 0.00"]
    assert [board.name for board in Board.objects.filter(listed=True)] == ["halves"]
    assert not any(leaderboard(board.edition) for board in Board.objects.all())

    again = sweep_here(halves.edition, [guess], {"classes": [4]}, {"answers": [True]}, resume=True)
    assert again.cells.get().run == results.outcomes[2].run
    assert (Run.objects.count(), Board.objects.count()) == (4, 3)


def test_a_k_shot_curve_has_intervals_from_zero_shot_to_all(dataset, guess, people):
    first, second, _ = sorted({each.attributes["technician"] for each in dataset.latest.samples})
    pair = {"by": "technician", "pairs": f"{first}:{second}"}
    board = create_board("pair", dataset, "transfer", settings=pair)
    results = results_of(
        sweep_here(board.edition, [guess], {"train": ["all", 0]}, {"answers": [True, False]}),
        people.maintainer,
    )
    # Wilson's, for 2 of 24. The method cannot do without an example.
    assert [cells[0][0] for _, cells in results.tables[1].rows] == [
        "2.32% to 25.85%",
        "\N{EN DASH}",
    ]
    drawn = plot(results).decode()
    assert drawn.index("<!-- 0 -->") < drawn.index("<!-- all -->")
    assert "Shaded: 95% intervals" in drawn and "PolyCollection" in drawn


def test_times_that_are_alike_are_not_drawn_on_the_plot_s_edge():
    axis, values = Axis("setting", "train", [2, 4]), np.array([0.99, 1])
    figure = _curves([axis], axis, {"score": values, "ms": values}, [values, values])
    assert figure.axes[1].get_ylim() == pytest.approx((0, 1.05), abs=0.01)


def test_progress_goes_on_within_a_run(halves, guess):
    shown = []
    sweep_here(halves.edition, [guess], {}, {}, progress=lambda *step: shown.append(step))
    assert ("guess, fold 2 of 2: testing", 0, 1) in shown


def test_the_form_queues_runs_and_the_page_shows_how_each_ended(
    client, board, upload, people, work
):
    client.force_login(people.researcher)
    sent = {"methods": ["guess"], "params": "answers = true, <b>\r\n", "settings": "classes=2"}
    url = client.post("/boards/tiles-a/sweeps/", sent).url
    assert "2 to go" in client.get(url).text
    work()
    page = client.get(url).text
    assert "50.00%" in page
    assert "answers is true or false" in page
    assert "&lt;b&gt;" in page
    rows = client.get(f"/api{url}").json()["results"]
    assert [(row["settings"], row["verdict"], row["accuracy"]) for row in rows] == [
        ({"classes": 2}, "ok", 0.5),
        ({"classes": 2}, "error", None),
    ]


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({"methods": ["hsg-nn"]}, "no method to sweep named"),
        ({"settings": {"trian": [1]}}, "no regime-a setting named"),
        ({"settings": {"train": [2, 0]}}, "Bad setting"),
        ({"settings": {"query_s": [999]}}, "no regime-a setting named"),
        ({"params": {"k": 1}}, "Expected a list"),
        ({"params": {"kk": [1]}}, "no parameter named 'kk'. Choose from: classifier"),
        ({"params": {"distance": ["euclidean", "cos"]}}, "no distance named 'cos'"),
        ({"methods": ["hsg-knn", "hsg-svm"], "params": {"k": [3]}}, "hsg-svm: There is no param"),
    ],
)
def test_a_bad_grid_starts_nothing(client, board, people, grid, cause):
    client.force_login(people.maintainer)
    sent = {"methods": ["hsg-knn"]} | grid
    reply = client.post("/api/boards/tiles-a/sweeps/", sent, content_type="application/json")
    assert reply.status_code == 400
    assert cause in reply.text
    assert not Run.objects.exists()
    assert not Sweep.objects.exists()


def test_a_variant_keeps_the_boards_dataset_version_and_takes_no_submission(
    board, people, tmp_path
):
    write_tile_photos(tmp_path, each=1, seed=5)
    import_dataset(tmp_path, "tiles", pattern=PATTERN)
    sweep = queue_sweep(board.edition, people.maintainer, ["hsg-knn"], {"train": [2, 4]}, {})
    variant, same = (cell.run.edition for cell in sweep.cells.order_by("position"))
    assert same == board.edition
    assert variant.version == board.edition.version != board.dataset.latest
    assert variant.fold_sizes[0]["train"] == 24
    assert variant.board.phase.is_closed


def test_a_researcher_sweeps_only_the_teams_methods_one_sweep_at_a_time(board, upload, people):
    for who, method in ((people.outsider, "guess"), (people.researcher, "hsg-knn")):
        with pytest.raises(Refusal, match="no method to sweep"):
            queue_sweep(board.edition, who, [method], {}, {})
    first = queue_sweep(board.edition, people.researcher, ["guess"], {}, {})
    with pytest.raises(Refusal, match="under way"):
        queue_sweep(board.edition, people.teammate, ["guess"], {}, {})
    cancel_sweep(first)
    assert first.cells.get().run.verdict == "cancelled"
    assert queue_sweep(board.edition, people.teammate, ["guess"], {}, {}).size == 1


@pytest.mark.parametrize("rule", [{"hidden": True}, {"daily_quota": 5}, {"total_quota": 5}])
def test_a_sweep_is_no_way_round_a_boards_rules(dataset, upload, people, rule):
    guarded = create_board("guarded", dataset, "regime-a", **rule)
    finished_run(guarded, upload)
    with pytest.raises(PermissionDenied):
        queue_sweep(guarded.edition, people.researcher, ["guess"], {}, {})


def test_a_researchers_variant_cannot_reach_hidden_images(dataset, upload, people):
    few = create_board("few", dataset, "regime-a", settings={"classes": 2, "test": 1, "train": 1})
    seen = {sample.pixels for sample in few.edition.split.samples}
    withhold(dataset, Cause.TESTED, {each.pixels for each in dataset.latest.samples} - seen, set())
    finished_run(few, upload)
    with pytest.raises(Refusal, match="hidden board's images"):
        queue_sweep(few.edition, people.researcher, ["guess"], {"classes": [12]}, {})


@pytest.mark.parametrize(
    "params",
    [
        {"k": [3, 1, 200]},
        {"$k^": [1, 2], "name": ["$\\frac{", "\x07<b>"]},
        {"name": ["a", "b"]},
        {"a": ["x", "y"], "b": [None, [1]]},
    ],
)
def test_any_grid_gives_a_well_formed_plot(board, upload, people, params):
    sweep = queue_sweep(board.edition, people.researcher, ["guess"], {}, params)
    sweep.cells.filter(position=0).update(run=finished_run(board, upload))
    assert ElementTree.fromstring(plot(results_of(sweep, people.researcher))).tag.endswith("svg")
