import csv
import io
import json

import pytest

from sightbench.leaderboards import exporting, ranking, speed
from sightbench.runs.models.result import Entry
from sightbench.runs.results import set_published
from sightbench.scoring.frontier import unbeaten
from tests.support.rankings import crowd, enter, made_up_board, made_up_samples

EXPORT = "/api/boards/plain/leaderboard/export/"


@pytest.fixture
def long(plain, monkeypatch):
    """30 entries, where a table may hold 20 and a batch holds 7."""
    crowd(plain, 30, kinds=12)
    monkeypatch.setattr(exporting, "TABLE_ROWS", 20)
    monkeypatch.setattr(ranking, "_BATCH", 7)
    return plain


@pytest.mark.parametrize("chosen", [{}, {"sort": "time"}])
def test_a_long_export_is_streamed_and_holds_the_rows_of_the_api(
    long, client, people, rows, chosen
):
    client.force_login(people.researcher)
    as_json, as_csv = (
        b"".join(client.get(EXPORT, {"format": name, **chosen}).streaming_content).decode()
        for name in ("json", "csv")
    )
    assert json.loads(as_json) == rows(long, **chosen)
    lines = [(int(each["run"]), int(each["rank"])) for each in csv.DictReader(io.StringIO(as_csv))]
    assert lines == [(row["run"], row["rank"]) for row in rows(long, **chosen)]


def test_a_long_export_shows_the_board_as_it_stood_at_its_start(long, client, people, rows):
    client.force_login(people.researcher)
    before, pieces = rows(long), iter(client.get(EXPORT, {"format": "json"}).streaming_content)
    start = next(pieces) + next(pieces)
    set_published(Entry.objects.filter(result=before[0]["run"])[0].result.run, False)
    enter(long, "late", lambda at: at % 3)
    assert json.loads(start + b"".join(pieces)) == before


def test_visitors_tables_and_snapshots_get_only_the_first_rows_of_a_long_board(
    long, client, people
):
    assert client.get(EXPORT).status_code == 403
    assert len(client.get(EXPORT, {"format": "json", "top": 20}).json()) == 20
    client.force_login(people.researcher)
    assert "`top`" in client.get(EXPORT, {"format": "latex"}).json()["detail"]
    assert client.post("/api/boards/plain/snapshots/").status_code == 400
    assert client.post("/api/boards/plain/snapshots/", {"top": 3}).json()["size"] == 3


def test_the_frontier_is_the_same_when_it_is_read_in_steps(long, monkeypatch):
    monkeypatch.setattr(speed, "_STEP", 2)
    expected = unbeaten(Entry.objects.values_list("mean_ms", "score"))
    found = speed.frontier(long.edition, "")
    assert [(each["mean_ms"], each["score"]) for each in found] == expected


def test_a_team_gets_a_table_of_its_private_run_beside_the_leaders(plain, client, people):
    leader = enter(plain, "leader", lambda at: at > 9)
    own = enter(plain, "own", lambda at: at > 29, team=people.researcher.team.name, published=False)
    client.force_login(people.researcher)
    query = f"?run={own.pk}&run={leader.pk}"
    assert query in client.get(f"/runs/{own.pk}/").text.replace("&amp;", "&")
    table = client.get(f"/api/compare/export/{query}&format=json").json()
    assert [(row["method"], row["rank"]) for row in table] == [("leader", 1), ("own", 2)]


def test_a_board_with_folds_shows_their_deviation_and_why_regime_a_is_unsure(db, client):
    samples = made_up_samples(300, technician=3)
    board = made_up_board("plain", samples, "regime-a", settings={"train": 2})
    of = [sample.attributes["technician"] for sample in board.edition.split.samples]
    enter(board, "steady", lambda at: True)
    enter(board, "swinging", lambda at: of[at] != "technician-0")
    page = client.get("/boards/plain/").text
    assert "± 57.74" in page and "Why are the intervals so wide?" in page
    assert r"66.67\% & $\pm$ 57.74" in client.get(EXPORT, {"format": "latex"}).text


def test_the_page_names_the_best_under_a_time_or_else_the_fastest(plain, client):
    enter(plain, "slow", lambda at: True, ms=9)
    enter(plain, "quick", lambda at: at % 2, ms=2)
    assert "The best under 5 ms is quick" in client.get("/boards/plain/?under_ms=5").text
    assert "quick</a>, at 2.00 ms" in client.get("/boards/plain/?under_ms=1").text


def test_the_slices_of_a_board_follow_its_entries(plain, client):
    def lines():
        table = client.get("/api/boards/plain/slices/").json()
        return [(row["label"], row["accuracy"]) for row in table["results"]]

    samples = plain.edition.split.samples
    half = enter(plain, "half", lambda at: samples[at].attributes["device"] == "device-1")
    assert lines() == lines() == [("half", [0, 1])]
    enter(plain, "all", lambda at: True)
    assert lines() == [("all", [1, 1]), ("half", [0, 1])]
    set_published(half, False)
    assert lines() == [("all", [1, 1])]
