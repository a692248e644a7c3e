"""A maintainer's own metric, in the real sandbox."""

import os
from datetime import timedelta

import msgspec
import pytest
from django.utils import timezone

from sightbench.client.sites import Site
from sightbench.core.errors import Refusal
from sightbench.core.methods import evaluation, scorer_sessions
from sightbench.core.methods.scorer_checks import chosen_scoring, try_scorer
from sightbench.core.samples import Object
from sightbench.core.scorings import Scoring
from sightbench.core.tables import FORMATS
from sightbench.site.accounts.teams import leave_team
from sightbench.site.boards.creation import create_board
from sightbench.site.boards.models import Board
from sightbench.site.boards.rules import edit_board
from sightbench.site.leaderboards.rows import leaderboard
from sightbench.site.local_home import LocalHome
from sightbench.site.runs.finals import awaited, is_final
from sightbench.site.runs.models import Run
from sightbench.site.runs.moves import change_metric, runs_to_carry
from sightbench.site.runs.quotas import quota_of
from sightbench.site.runs.submissions import obstacle
from sightbench.site.suites.definitions import create_suite
from tests.boards.test_metrics_of_boards import lopsided, standings, with_scores
from tests.support.rankings import made_up_samples, made_up_split
from tests.support.uploads import FIRST_LABEL, client_of, fetch, upload

HEAD = 'NAME = "Cost"\nBETTER = "lower"\n'


def scorer(body, head=HEAD):
    return f"{head}def score(truth, answer):\n    {body}\n"


COST = scorer(
    'return 0 if answer.label == truth.label else 10 if truth.label == "rare" else 1',
    '"""What <errors> cost."""\nNAME = "Cost & $loss$"\nBETTER = "lower"\nUNIT = "$"\n',
)
WRONG = scorer("return answer.label != truth.label")
# It passes its trial, and fails on a confidence that the trial does not give.
FRAIL = scorer('assert answer.confidence != 0.5, "MARKER"; return answer.label != truth.label')
HALF_SURE = FIRST_LABEL.replace("return self.label", "return self.label, 0.5")


def tried(source, task="classify", samples=None):
    scoring = chosen_scoring(Scoring(task), scorer=source)
    try_scorer(scoring, made_up_split(samples or made_up_samples(20)))
    return scoring


def test_a_scorer_ranks_with_intervals_tests_slices_and_exports(db, client):
    board, name = lopsided(scorer=COST), "Cost & $loss$"
    assert standings(client, board) == [("fair", name, 0.15), ("majority", name, 1)]
    rows = leaderboard(board.edition, details=True)
    assert [row["rank_range"] for row in rows] == [[1, 1], [2, 2]]
    assert 0.4 < rows[1]["score_interval"][0] < 1 < rows[1]["score_interval"][1] < 2
    assert rows[0]["worst_slice"]["score"] > 0.15
    [pair] = client.get(f"/api/compare/?run={rows[1]['run']}&run={rows[0]['run']}").json()["pairs"]
    assert pair["conclusion"].startswith("fair is better than majority, by 0.850 $")
    sliced = client.get(f"/api/runs/{rows[1]['run']}/slices/?by=device").json()["results"]
    assert [each["score"] for each in sliced] == [1, 1]
    sent = msgspec.json.decode(msgspec.json.encode(rows))  # As another site gets them.
    assert r"Cost \& \$loss\$: lower is better" in FORMATS["latex"].write(sent)
    assert r"Cost \& \$loss\$ |" in FORMATS["markdown"].write(sent)
    assert ",run,score,accuracy,low,high," in FORMATS["csv"].write(sent)
    for tab in ("", "slices/", "speed/", "side-by-side/", "cite/"):
        assert client.get(f"/boards/{board}/{tab}").status_code == 200
    assert "What &lt;errors&gt; cost." in client.get(board.get_absolute_url()).text
    assert (
        "0.150 $" in client.get("/").text
        and "1.00 $" in client.get(f"/runs/{rows[1]['run']}/").text
    )
    for plot in ("time", "ranks"):
        assert client.get(f"/api/boards/{board}/leaderboard/{plot}.svg").status_code == 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (scorer("return answer.label.upper() == ''"), "AttributeError.* on line 4.*label=None"),
        (scorer("return {truth.label: 0, None: 1}[answer.label]"), "KeyError: 'no such class'"),
        (scorer("return float('nan')"), r"returned nan, and no number.*to \d+\.png"),
        (scorer("pass"), "returned None, and no number"),
        (scorer("return 2", f'{HEAD}UNIT = "%"\n'), "returned 2, which is outside 0 to 1"),
        (scorer("while True: pass"), "scorer took longer than the limit of 2 s for one answer"),
        (scorer("raise SystemExit(3)"), "scorer exited with code 3"),
        (scorer("return ("), r"SyntaxError.*line 4"),
        (HEAD, "defines no function score"),
        (scorer("return 1", 'NAME = "Cost"\n'), "missing required field `BETTER`"),
        (scorer("return 1", HEAD.replace("lower", "less")), "'less'"),
        (scorer("return 1", HEAD.replace("Cost", "macro-f1")), "is a built-in metric"),
        (scorer("return 1", HEAD.replace("Cost", "=A1")), "starts with a letter"),
        (scorer("return 1", f"{HEAD}RANGE = (2, 1)\n"), "RANGE is"),
        ("#" * 70_000, "at most 64 KB"),
        (" \n", "is empty"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_faulty_scorer_is_refused_with_its_cause(monkeypatch, source, cause):
    quick = msgspec.structs.replace(scorer_sessions.LIMITS, query_s=2)
    monkeypatch.setattr(scorer_sessions, "LIMITS", quick)
    with pytest.raises(Refusal, match=cause):
        tried(source)


def test_a_scorer_runs_in_the_sandbox_and_a_refused_one_makes_no_board(dataset, tmp_path):
    (file := tmp_path / "note.txt").write_text("1")
    source = scorer(f"assert os.getpid() != {os.getpid()}; open('{file}')", f"import os\n{HEAD}")
    with pytest.raises(Refusal, match="PermissionError"):
        create_board("own", dataset, "k-fold", scorer=source)
    assert not Board.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "body"),
    [
        (
            "detect",
            "return sum(o.box[2] * o.confidence for o in answer.objects) + truth.objects[0].crowd",
        ),
        ("read", "return answer.rows == truth.rows"),
        ("keypoints", "return sum(x + y for x, y in answer.points) / truth.width"),
    ],
)
def test_each_task_gives_a_scorer_its_answers(task, body):
    truth = {"objects": (Object("a", (0, 0, 4, 4)),), "rows": (("a",),)}
    samples = [msgspec.structs.replace(each, **truth) for each in made_up_samples(3)]
    assert tried(scorer(body), task, samples).metric.lower_is_better


@pytest.mark.slow
def test_python_evaluates_with_the_boards_scorer(dataset, tmp_path, monkeypatch):
    own = create_board("own", dataset, "k-fold", settings={"folds": 2}, scorer=WRONG)
    (method := tmp_path / "mine.py").write_text(FIRST_LABEL)
    board = Site(LocalHome()).board("own")
    row = board.evaluate(method)
    assert (row["ranked_by"], row["score"]) == ("Cost", pytest.approx(1 - row["accuracy"]))
    for module in (evaluation, scorer_sessions):
        monkeypatch.setattr(module, "why_uploads_cannot_run", lambda: "There is no sandbox.")
    with pytest.raises(Refusal, match="trust_scorer=True"):
        board.evaluate(method)
    twin = create_board("twin", dataset, "k-fold", settings={"folds": 2})
    suite = Site(LocalHome()).suite(create_suite("both", [own, twin], rank_by="rank").name)
    trusted = suite.evaluate(method, trust_scorer=True)
    assert trusted["boards"]["own"] == row["score"]


@pytest.mark.slow
def test_a_scorer_that_fails_costs_no_quota_tells_nothing_and_loses_nothing(dataset, people, work):
    closes = timezone.now() + timedelta(days=1)
    contest = {"hidden": True, "private_share": 0.5, "closes_at": closes, "daily_quota": 1}
    board = create_board("own", dataset, "k-fold", settings={"folds": 2}, scorer=FRAIL, **contest)
    entrant, maintainer = client_of(people.researcher), client_of(people.maintainer)
    reply = upload(people.researcher, board, "mine.py", HALF_SURE)
    work()
    run, seen = Run.objects.get(), fetch(people.researcher, reply)
    assert (
        run.verdict == "scorer-fault"
        and '"fault":"maintainer"' in msgspec.json.encode(seen).decode()
    )
    assert quota_of(people.researcher.team, board).left_today == 1
    assert "scorer has failed" in obstacle(people.researcher, board)
    leave_team(people.teammate)
    assert "scorer has failed" in obstacle(people.teammate, board)
    for url in (run.get_absolute_url(), f"/api/runs/{run.pk}/", board.get_absolute_url()):
        assert "MARKER" not in entrant.get(url).text + str(seen)
        assert "MARKER" in maintainer.get(url).text
    assert list(runs_to_carry(board.edition, rescores=True)) == [run]  # No move drops it.
    edit_board(board, closes_at=timezone.now())
    assert not is_final(board) and awaited(board) == "its scorer to be mended"
    change_metric(board, chosen_scoring(board.scoring, scorer=WRONG))
    work()
    assert quota_of(people.researcher.team, board).left_today == 0
    assert is_final(board)
    [row] = leaderboard(board.edition)
    assert (row["team"], row["verdict"]) == (people.researcher.team.name, "ok")


@pytest.mark.slow
def test_a_scorer_that_fails_on_stored_answers_changes_nothing(people, client, work):
    board = lopsided(hidden=True)
    with_scores(board)
    before = standings(client, board)
    change_metric(board, chosen_scoring(board.scoring, scorer=FRAIL))
    work()
    assert standings(client, board) == before
    for url in (f"/boards/{board}/editions/2/move/", f"/api/boards/{board}/editions/2/move/"):
        assert "MARKER" not in client.get(url).text
        assert "MARKER" in client_of(people.maintainer).get(url).text
    change_metric(board, chosen_scoring(board.scoring, scorer=WRONG))
    work()
    assert standings(client, board)[1:] == [("scores", "Cost", 0.1), ("fair", "Cost", 0.15)]
    board.refresh_from_db()
    assert chosen_scoring(board.scoring, scorer=WRONG.replace("\n", "\r\n")) == board.scoring
