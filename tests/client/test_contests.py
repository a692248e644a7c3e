"""A contest from Python and by command, through HTTP and on the local home."""

import csv
import json
import sys
import zipfile

import pytest

import sightbench
from sightbench import cli
from sightbench.core.errors import Refusal
from sightbench.core.options.contest_acts import ACTS
from sightbench.site.accounts.models import User
from sightbench.site.accounts.tokens import issue_token
from sightbench.site.boards.creation import create_board
from sightbench.site.contests.models import Contest
from sightbench.site.contests.oversight import DEEDS
from sightbench.site.datasets.details import change_dataset
from sightbench.site.runs.models import Run, Submission
from sightbench.site.suites.definitions import create_suite
from tests.submissions.test_hidden_labels import class_of, samples  # noqa: F401
from tests.submissions.test_hidden_labels import contest as hidden_labels
from tests.support.contests import contest_of, day, entrant, pass_days, phase, send
from tests.support.secrets import SEALED_LABELS
from tests.support.uploads import FIRST_LABEL


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("SIGHTBENCH_SERVER", "SIGHTBENCH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "mine.py").write_text(FIRST_LABEL)


@pytest.fixture
def cup(samples):  # noqa: F811
    """It hides the labels of a private dataset."""
    board = hidden_labels(samples, "parts", public=True, **SEALED_LABELS)
    change_dataset(board.dataset, public=False)
    return board


@pytest.fixture
def connect(live_server):
    return lambda who: sightbench.connect(live_server.url, issue_token(who, "test")[1])


@pytest.fixture
def command(live_server, monkeypatch, capsys):
    """Runs `sightbench contest ...` as someone, or with None on the local home."""
    monkeypatch.setattr("sightbench.cli.servers.open_site", lambda: None)

    def run(who, *words, code=0):
        there = ["--server", live_server.url, "--token", issue_token(who, "t")[1]] if who else []
        monkeypatch.setattr(sys, "argv", ["sightbench", "contest", *map(str, words), *there])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        out, err = capsys.readouterr()
        assert (stopped.value.code or 0) == code, err
        return err if code else json.loads(out) if "--json" in words else out

    return run


def test_an_invited_entrant_trains_elsewhere_submits_and_picks(cup, people, connect, command):
    phases = phase("dev", cup, entry="picked"), phase("end", cup, 1.1, 3)
    made, ada = contest_of(*phases, entrants_only=True, admission="invitation"), people.outsider
    assert connect(ada).contests() == command(ada, "list", "--json") == []
    assert "no contest named 'cup'" in command(ada, "enter", "cup", "--accept-rules", code=1)
    link = f"https://example.org/contests/cup/enter/?code={made.invitation}"
    assert "Play **fair**." in command(ada, "enter", "cup", "--invitation", link, code=1)
    contest = connect(ada).contest("cup", link)
    assert (contest.rules, made.entrants.count()) == ("Play **fair**.", 0)
    Contest.objects.update(rules="Others.")
    with pytest.raises(sightbench.Refusal, match="rules have changed"):
        contest.enter(accept_rules=True)
    assert "You are in" in command(ada, "enter", "cup", "--invitation", link, "--accept-rules")

    assert len([*contest.save_kit("kit").glob("parts/train/**/*.png")]) == 6
    assert "exists already" in command(ada, "kit", "cup", "kit", code=1)
    fold = contest.phase().boards[0].folds[0]
    assert [class_of(each.image) for each in fold.train] == [each.label for each in fold.train]
    for name, answer in (("right", class_of), ("red", lambda _: "red")):
        with open(f"{name}.csv", "w") as file:  # noqa: PTH123
            file.writelines(["id,label\n", *(f"{e.path},{answer(e.image)}\n" for e in fold.test)])
    assert contest.phase("dev").submit("right.csv").wait()["score"] == 1
    assert command(ada, "submit", "cup", "red.csv", "--json")[0]["score"] < 1
    red, right = command(ada, "entries", "cup", "--json")
    assert (red["counts"], right["counts"], right["written"]) == (False, True, "Accuracy 100.00%")
    User.objects.filter(pk=ada.pk).update(role=User.Role.VISITOR)
    assert contest.phase().entries() == []
    User.objects.filter(pk=ada.pk).update(role=ada.role)
    assert "either numbers" in command(ada, "pick", "cup", code=2)
    with pytest.raises(Refusal, match="greater than or equal to 1"):
        contest.phase().pick(0)
    command(ada, "pick", "cup", red["entry"])
    assert [row["method"] for row in contest.phase().leaderboard()] == ["red"]
    command(ada, "pick", "cup", "--none")
    shown = command(ada, "show", "cup")
    assert "right" in shown and "(public part)" in shown

    assert "end opens on" in command(ada, "submit", "cup", "red.csv", "--phase", "end", code=1)
    connect(people.maintainer).contest("cup").manage(
        "extend", team="theirs", phase="dev", closes_at=day(2)
    )
    pass_days(made, 1.5)
    assert "count in an earlier phase" in command(ada, "submit", "cup", "red.csv", code=1)
    pass_days(made, 1)
    with pytest.raises(sightbench.Refusal, match="dev closed on"):
        contest.phase("dev").submit("red.csv")
    assert Submission.objects.count() == 2


def test_on_a_suite_code_goes_to_every_board_and_baselines_too(cup, people, connect, command):
    other = create_board("other", cup.dataset, "roles", **SEALED_LABELS)
    ada = entrant(contest_of(phase("dev", create_suite("both", [cup, other]))), "ada")
    with pytest.raises(sightbench.Refusal, match="Enter it first"):
        connect(people.outsider).contest("cup").phase().submit("mine.py")
    dev = connect(ada).contest("cup").phase()
    assert (dev.target(), dev.target("other")) == (("suite", "both"), ("board", "other"))
    with pytest.raises(sightbench.Refusal, match="Choose from: other, parts"):
        dev.submit("mine.py", board="third")
    dev.submit("mine.py")
    assert {each.board for each in Submission.objects.filter(part_of__stage__name="dev")} == {
        cup,
        other,
    }
    command(ada, "baseline", "cup", "hsg-knn", code=1)
    runs = command(people.maintainer, "baseline", "cup", "hsg-knn", "--json")
    assert len(runs) == Run.objects.filter(team=None).count() == 2


@pytest.mark.parametrize("is_remote", [True, False])
def test_an_organiser_runs_it_to_its_report(cup, people, command, tmp_path, is_remote):
    host, made = people.maintainer if is_remote else None, contest_of(phase("dev", cup))
    ada, bo = entrant(made, "ada"), entrant(made, "bo")
    send(ada, cup, "a")
    send(bo, cup, "b")
    (tmp_path / "class.csv").write_text("username;name\nada;Ada L\n")
    assert command(host, "roster", "cup", "class.csv") == "Set a roster of 1.\n"
    command(host, "manage", "announce", "cup", "--title=News", "--text=More.", "--to=entrants")
    assert "News\nMore." in command(ada, "show", "cup")
    late = "--team=bo", "--phase=dev", f"--closes-at={day(1.5):%Y-%m-%dT%H:%M}", "--extra-runs=2"
    assert "2 more on each quota" in command(host, "manage", "extend", "cup", *late)
    barring = "manage", "disqualify", "cup", "--team=bo"
    assert "cannot be blank" in command(host, *barring, "--reason= ", code=1)
    assert "at most 1,000" in command(host, *barring, f"--reason={'x' * 1001}", code=1)
    command(ada, *barring, "--reason=Mine.", code=1)
    command(host, *barring, "--reason=Copied.")
    assert [r["team"] for r in command(host, "show", "cup", "--phase=dev", "--json")["rows"]] == [
        "ada"
    ]
    command(host, "submissions", "cup", "all.zip")
    assert len(zipfile.ZipFile("all.zip").namelist()) == 3
    command(ada, "submissions", "cup", "theirs", code=1)
    assert not [*tmp_path.glob("theirs"), *tmp_path.glob(".download-*")]
    log = [each["text"].split()[0] for each in command(host, "desk", "cup", "--json")["log"]]
    assert log == ["Downloaded", "Disqualified", "Gave", "Announced", "Set", "Created"]
    assert made.invitation in command(host, "desk", "cup")
    assert "The cup" in command(host, "list")
    assert "once its final ranking is out" in command(host, "report", "cup", code=1)
    pass_days(made, 2)
    assert command(host, "report", "cup", "--json")["unranked"] == {"bo": "Disqualified: Copied."}
    rows = csv.DictReader(command(host, "report", "cup").splitlines())
    assert [row["team"] for row in rows] == ["ada", "bo"]
    assert "\\begin{longtable" in command(host, "report", "cup", "--format=latex")


def test_every_act_has_its_deed():
    assert ACTS.keys() == DEEDS.keys()
