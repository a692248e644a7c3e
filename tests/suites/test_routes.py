"""A suite from the command line and from Python."""

import json
import time
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import sightbench
from sightbench.cli.groups import COMMANDS, PackageGroup
from sightbench.site.accounts.tokens import issue_token
from sightbench.site.runs.models import Run
from sightbench.site.suites.definitions import create_suite
from tests.suites.conftest import enter_all
from tests.support.uploads import FIRST_LABEL


def command(*words):
    done = CliRunner().invoke(PackageGroup(COMMANDS), [*map(str, words)], catch_exceptions=False)
    return done.stdout


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("SIGHTBENCH_SERVER", raising=False)
    (file := tmp_path / "mine.py").write_text(FIRST_LABEL)
    return file


def test_commands_create_show_compare_change_and_delete(boards):
    assert (
        command("suite", "create", "trio", "c", "a", "b") == "trio: the mean score on c, a and b.\n"
    )
    enter_all(boards, "big", [0.9, 0.9, 0.9], pretrained=True)
    enter_all(boards, "small", [0.5, 0.6, 0.7])
    (row,) = json.loads(command("suite", "show", "trio", "--no-pretrained", "--json"))
    assert (row["method"], row["rank"], row["boards"]) == (
        "small",
        1,
        {"c": 0.5, "a": 0.6, "b": 0.7},
    )
    assert command("compare", "trio").startswith("big is better than small, by 30.00 points")
    assert r"\textbf{90.00}" in command("compare", "trio", "small", "big", "--format", "latex")
    command("suite", "edit", "trio", "b", "a", "--rank-by", "rank")
    assert command("suite", "list").split()[-4:] == ["trio", "rank", "b,", "a"]
    command("suite", "delete", "trio", "--yes")
    assert command("suite", "list") == "There is no suite yet.\n"


@pytest.mark.slow
def test_evaluate_records_one_row_which_python_also_gets_here(real_boards, mine):
    create_suite("pair", real_boards[:2])
    suite = sightbench.connect().suite("pair")
    alone = suite.evaluate(mine)
    assert not Run.objects.exists()
    (row,) = json.loads(command("evaluate", "pair", mine, "--extra-data", "--json"))
    assert (row["rank"], row["verdict"], row["extra_data"]) == (1, "ok", True)
    (listed,) = suite.leaderboard()
    for field in ("boards", "score", "score_interval"):
        assert alone[field] == pytest.approx(row[field]) and listed[field] == row[field]


@pytest.mark.slow
def test_submit_follows_every_board_of_another_site_and_prints_one_row(
    real_boards, mine, live_server, people, work, monkeypatch
):
    create_suite("trio", real_boards)
    token = issue_token(people.researcher, "test")[1]
    waiting = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: work())
    monkeypatch.setattr("sightbench.client.remote.time", waiting)
    site = ("--server", live_server.url, "--token", token)
    _, _, row, *notes = command("submit", "trio", mine, "--pretrained", *site).splitlines()
    assert row.split()[:4] == ["1", "mine", "(P)", "ours"] and row.count("*8.33") == 4
    assert notes[0] == "Accuracy, in %."
    suite = sightbench.connect(live_server.url, token).suite("trio")
    (listed,) = suite.leaderboard()
    assert (listed["rank"], len(listed["runs"])) == (1, 3)
    mine.write_text("class Method: pass")
    with pytest.warns(UserWarning, match=f"mine: error: {real_boards[0]}: "):
        failed = suite.submit(mine).wait()
    assert (failed["rank"], set(failed["boards"].values())) == (None, {None})


def test_the_search_finds_a_suite_only_while_all_its_boards_show(suite, boards, client):
    assert suite.get_absolute_url() in client.get("/search/?q=trio").text
    boards[0].dataset.public = False
    boards[0].dataset.save()
    assert suite.get_absolute_url() not in client.get("/search/?q=trio").text
