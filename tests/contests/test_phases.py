import csv
import io
import re
import zipfile

import pytest

from sightbench.core.errors import Refusal
from sightbench.core.progress import silent
from sightbench.core.scorings import Scoring
from sightbench.site.accounts.roles import OPERATOR
from sightbench.site.boards.creation import create_board
from sightbench.site.contests import oversight
from sightbench.site.contests.definitions import definition_in, edit_contest
from sightbench.site.contests.models import Attempt
from sightbench.site.contests.picks import pick
from sightbench.site.contests.reports import as_csv, as_latex, report_of
from sightbench.site.contests.schedule import advance
from sightbench.site.contests.standings import table_of
from sightbench.site.jobs.waits import see_through
from sightbench.site.leaderboards.ranking import Selection
from sightbench.site.leaderboards.rows import leaderboard
from sightbench.site.runs import ownership
from sightbench.site.runs.models import Score, Submission
from sightbench.site.runs.moves import change_metric
from sightbench.site.static_site.contents import contents_of
from sightbench.site.suites.definitions import create_suite
from sightbench.site.sweeps.variants import variant_of
from tests.support.contests import (
    contest_of,
    day,
    entrant,
    judge,
    pass_days,
    phase,
    refusal,
    sealed_board,
    send,
)
from tests.support.secrets import private
from tests.support.uploads import FIRST_LABEL, client_of, upload, uploaded


def methods(contest, at=-1):
    contest.refresh_from_db()
    return [row["method"] for row in table_of(contest.schedule[at]).rows]


def judge_waiting(public=1.0, private=1.0):
    return [judge(each, public, private) for each in Submission.objects.filter(state="queued")]


@pytest.mark.parametrize(("rule", "counts"), [("best", "a"), ("last", "c"), ("picked", "b")])
def test_the_entry_that_counts_is_the_same_in_the_contest_and_on_its_board(sealed, rule, counts):
    contest = contest_of(phase("dev", sealed, entry=rule))
    ada = entrant(contest, "ada")
    runs = [send(ada, sealed, *each) for each in (("a", 1, 0), ("b", 0.5, 0.5), ("c", 0, 1))]
    ownership.withdraw(send(ada, sealed, "d"), ada)
    if rule == "picked":
        pick(contest.schedule[0], ada, [Attempt.objects.get(parts__run=runs[1]).pk])
    pass_days(contest, 2)
    assert methods(contest) == [counts]
    (row,) = table_of(contest.schedule[0]).rows
    sealed.refresh_from_db()
    (own,) = leaderboard(sealed.edition, Selection())
    assert (own["method"], own["score"]) == (counts, row["score"])
    assert row["score"] == Score.objects.get(run=own["run"], part=1).figures["score"]
    with pytest.raises(Refusal):
        pick(contest.schedule[0], ada, [Attempt.objects.first().pk])


def test_each_phase_has_its_times_and_quota_and_one_team_can_get_more(sealed):
    contest = contest_of(phase("dev", sealed, total_quota=1), phase("end", sealed, 3, 4))
    ada, bo = entrant(contest, "ada"), entrant(contest, "bo")
    first = send(ada, sealed, "a")
    send(bo, sealed, "b")
    assert "total quota of 1" in refusal(bo, sealed)
    oversight.extend(contest, OPERATOR, "bo", "dev", day(2), 1)
    pass_days(contest, 1.5)
    assert "phase end of cup opens on" in refusal(ada, sealed)
    with pytest.raises(Refusal, match="are fixed"):
        ownership.withdraw(first, ada)
    send(bo, sealed, "late")
    assert "total quota of 2" in refusal(bo, sealed)
    pass_days(contest, 2)
    with pytest.raises(Refusal, match="closed for every team"):
        oversight.extend(contest, OPERATOR, "ada", "dev", day(2))
    (definition := definition_in(contest)).phases[0].entry = "last"
    with pytest.raises(Refusal, match="has closed"):
        edit_contest(contest, definition, OPERATOR)
    send(ada, sealed, "fresh")
    assert (sorted(methods(contest, 0)), methods(contest)) == (["a", "late"], ["fresh"])


def test_no_private_score_shows_until_the_reruns_of_the_last_phase_end(sealed, dataset):
    last = sealed_board("last", dataset)
    assert private(last) == private(sealed)
    phases = phase("dev", sealed), phase("end", last, 2, 3, rerun_only=True)
    contest = contest_of(*phases, practice=True)
    ada = entrant(contest, "ada")
    run = send(ada, sealed, "a", 1, 0.4)
    marker = run.scores.get(part=Score.Part.PRIVATE).figures["score"]
    paths = [
        *(f"{api}/contests/cup/phases/{name}/" for api in ("", "/api") for name in ("dev", "end")),
        *("/api/contests/cup/phases/dev/pick/", "/api/contests/cup/report/", "/boards/sealed/"),
        *("/api/boards/sealed/leaderboard/", f"/runs/{run.pk}/", "/contests/cup/report/"),
    ]

    def telling():
        texts = {path: client_of(ada).get(path).text for path in paths}
        return [p for p, text in texts.items() if f"{marker:.2%}" in text or str(marker) in text]

    pass_days(contest, 2.5)
    assert "takes no uploads" in refusal(ada, last)
    assert not telling()
    pass_days(contest, 1)
    advance(contest)
    assert (contest.final_at, telling()) == (None, [])
    assert len(judge_waiting(1, 0.4)) == 1
    assert "/contests/cup/phases/end/" in telling()
    assert methods(contest) == ["a"]
    before = report_of(contest)
    assert not send(ada, last, "practice").published
    assert report_of(contest) == before


def test_an_upload_in_time_counts_though_it_is_judged_after_the_close(sealed):
    contest = contest_of(phase("dev", sealed))
    ada = entrant(contest, "ada")
    upload(ada, sealed)
    pass_days(contest, 2)
    assert "closed on" in refusal(ada, sealed)
    assert not contest.final_at
    judge_waiting()
    advance(contest)
    assert methods(contest) == ["mine"]
    assert "has ended" in refusal(ada, sealed)


def test_on_a_suite_an_entry_is_one_method_on_all_boards(sealed, dataset):
    other = sealed_board("other", dataset)
    contest = contest_of(phase("dev", create_suite("both", [sealed, other])))
    ada = entrant(contest, "ada")
    send(ada, sealed, "left")
    send(ada, other, "right")
    assert methods(contest) == []
    sent = client_of(ada).post("/api/suites/both/submissions/", {"file": uploaded("whole.py")})
    assert sent.status_code == 201
    judge_waiting(0.5, 0.5)
    assert methods(contest) == ["whole"]
    send(ada, other, "left", 0.5, 0)
    pass_days(contest, 2)
    assert methods(contest) == ["left"]
    for board in (sealed, other):
        board.refresh_from_db()
        assert [row["method"] for row in leaderboard(board.edition, Selection())] == ["left"]


def test_organisers_rerun_disqualify_and_download_and_each_act_is_logged(sealed, people):
    contest = contest_of(phase("dev", sealed))
    ada, bo, _ = (entrant(contest, name) for name in ("ada", "bo", "cy"))
    send(ada, sealed, "a", 1, 1)
    send(bo, sealed, "b", 0.5, 0.5)
    ownership.withdraw(send(bo, sealed, "gone"), bo)
    oversight.rerun(contest, OPERATOR, Attempt.objects.get(team=ada.team).pk)
    assert methods(contest) == ["a", "b"]
    judge_waiting(0, 0)
    assert methods(contest) == ["b", "a"]
    oversight.disqualify(contest, OPERATOR, "bo", "Shared an account.")
    assert "Shared an account." in refusal(bo, sealed)
    assert "Shared an account." in client_of(bo).get("/contests/cup/").text
    assert "Shared an account." not in client_of(ada).get("/contests/cup/").text
    assert {row["team"] for row in leaderboard(sealed.edition)} == {"ada"}
    pass_days(contest, 2)
    graded = csv.DictReader(io.StringIO(as_csv(report_of(contest))))
    assert {row["members"]: row["note"] for row in graded} == {
        "ada": "",
        "bo": "Disqualified: Shared an account.",
        "cy": "Entered, and submitted nothing.",
    }
    oversight.reinstate(contest, OPERATOR, "bo")
    assert methods(contest) == ["b", "a"]
    reply = client_of(people.maintainer).get("/api/contests/cup/submissions/")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(reply.streaming_content)))
    rows = list(csv.DictReader(io.StringIO(archive.read("submissions.csv").decode())))
    assert [row["method"] for row in rows if row["published"] == "False"] == ["gone"]
    assert {row["file"] for row in rows} < set(archive.namelist())
    acts = [each.text.split()[0] for each in contest.acts.order_by("pk")]
    assert acts == ["Created", "Ran", "Disqualified", "Reinstated", "Downloaded"]


@pytest.mark.parametrize("named", ["dev", "end"])
def test_a_rerun_replaces_a_score_in_each_phase_where_it_stands(sealed, named):
    contest = contest_of(phase("dev", sealed), phase("end", sealed, 2, 3, rerun_only=True))
    send(entrant(contest, "ada"), sealed, "a", 1, 1)
    pass_days(contest, 2.5)
    oversight.rerun(contest, OPERATOR, Attempt.objects.get(stage__name=named).pk)
    (again,) = judge_waiting(0, 0)
    assert [table_of(each).rows[0]["runs"] for each in contest.schedule] == [
        {"sealed": again.pk}
    ] * 2


def test_a_team_that_is_reinstated_has_its_entry_however_often_the_board_has_moved(sealed):
    contest = contest_of(phase("dev", sealed))
    send(entrant(contest, "ada"), sealed, "a")
    oversight.disqualify(contest, OPERATOR, "ada", "By mistake.")
    for metric in ("macro_f1", "balanced_accuracy"):
        see_through(change_metric(sealed, Scoring("classify", metric)), silent)
    pass_days(contest, 2)
    oversight.reinstate(contest, OPERATOR, "ada")
    assert methods(contest) == ["a"]


def test_a_phase_states_the_quota_that_holds_on_an_open_board_with_secrets(dataset, board, client):
    contest_of(phase("dev", board))
    assert "a day." not in client.get("/contests/cup/phases/dev/").text
    create_board("hidden", dataset, "regime-a", settings={"test": 2}, hidden=True)
    assert "5 a day." in client.get("/contests/cup/phases/dev/").text


def test_a_check_that_ends_after_a_disqualification_publishes_nothing(sealed):
    contest = contest_of(phase("dev", sealed))
    upload(entrant(contest, "ada"), sealed)
    oversight.disqualify(contest, OPERATOR, "ada", "Late.")
    judge_waiting()
    assert not list(leaderboard(sealed.edition))
    oversight.reinstate(contest, OPERATOR, "ada")
    assert methods(contest) == [row["method"] for row in leaderboard(sealed.edition)] == ["mine"]


def test_no_page_offers_to_change_an_entry_once_its_phase_has_closed(dataset):
    board = create_board("open", dataset, "regime-a", settings={"test": 2})
    contest = contest_of(phase("dev", board), phase("end", board, 2, 3), practice=True)
    client = client_of(ada := entrant(contest, "ada"))
    run, kept = send(ada, board, "a"), send(ada, board, "b")
    ownership.withdraw(kept, ada)
    pending = f"/submissions/{upload(ada, board).json()['id']}/"

    def offered(*paths):
        return re.findall(
            r"/(withdraw|publish|cancel)/", "".join(client.get(p).text for p in paths)
        )

    paths = run.get_absolute_url(), kept.get_absolute_url(), pending
    assert offered(*paths) == ["withdraw", "publish", "cancel"]
    pass_days(contest, 1.5)
    assert not offered(*paths)
    judge_waiting()
    pass_days(contest, 2)
    practice = send(ada, board, "practice")
    assert not offered(*paths[:2], practice.get_absolute_url())
    for change, each in ((ownership.withdraw, run), (ownership.publish, practice)):
        with pytest.raises(Refusal):
            change(each, ada)


def test_the_report_tells_public_from_private_and_finds_copies(sealed):
    contest = contest_of(phase("dev", sealed))
    ada, bo, cy = (entrant(contest, name) for name in ("ada", "bo", "cy"))
    cy.team.name = "=cy_%"
    cy.team.save()
    other = "class Method:\n" + "".join(f"    def f{n}(self): return {n}\n" for n in range(20))
    send(ada, sealed, "a", 1, 0)
    send(bo, sealed, "b", 1, 0, code=f"# All my own work.\n{FIRST_LABEL}")
    send(cy, sealed, "c", 0, 1, code=other + "    def fit(s, e): ...\n    def classify(s, i): ...")
    with pytest.raises(Refusal, match="once its final ranking is out"):
        report_of(contest)
    pass_days(contest, 2)
    report = report_of(contest)
    told = ("members", "rank", "public_rank", "rank_range", "apart_from_next")
    assert [[row[name] for name in told] for row in report.rows] == [
        [["cy"], 1, 3, (1, 1), True],
        [["ada"], 2, 1, (2, 3), False],
        [["bo"], 2, 1, (2, 3), None],
    ]
    alike = {(*sorted(each["teams"]), each["kind"]) for each in report.alike}
    assert alike == {("ada", "bo", "code"), ("ada", "bo", "wrong answers")}
    assert "1,'=cy_%,cy,c,1.0" in as_csv(report)
    assert r"=cy\_\%" in as_latex(report)
    assert all("Contest cup. Final ranking" in write(report) for write in (as_csv, as_latex))


def test_a_team_publishes_an_organisers_rerun_in_place_of_its_own_run(sealed):
    contest = contest_of(phase("dev", sealed))
    first = send(ada := entrant(contest, "ada"), sealed, "a")
    ownership.withdraw(first, ada)
    oversight.rerun(contest, OPERATOR, entry := Attempt.objects.get().pk)
    assert "organiser" in ownership.why_fixed(Submission.objects.latest("pk"), ada, "cancel")
    (again,) = judge_waiting()
    with pytest.raises(Refusal, match=f"submission {Submission.objects.get(run=again).pk}"):
        ownership.publish(first, ada)
    oversight.rerun(contest, OPERATOR, entry)
    Submission.objects.filter(state="queued").update(state="done", verdict="crashed")
    ownership.publish(again, ada)  # It stands, since the second rerun has failed.
    oversight.rerun(contest, OPERATOR, entry)
    (last,) = judge_waiting()
    assert [row["runs"] for row in table_of(contest.schedule[0]).rows] == [{"sealed": last.pk}]
    pass_days(contest, 2)
    assert "are fixed" in ownership.why_fixed(last, ada, "withdraw")


@pytest.mark.parametrize("is_same_board", [True, False])
def test_a_team_that_is_reinstated_has_its_entry_in_a_rerun_phase(sealed, dataset, is_same_board):
    final = sealed if is_same_board else sealed_board("final", dataset)
    contest = contest_of(phase("dev", sealed), phase("end", final, 2, 3, rerun_only=True))
    send(entrant(contest, "ada"), sealed, "a")
    oversight.disqualify(contest, OPERATOR, "ada", "By mistake.")
    pass_days(contest, 2.5)
    judge_waiting()
    pass_days(contest, 1)
    assert methods(contest) == list(leaderboard(final.edition)) == [] and contest.final_at
    oversight.reinstate(contest, OPERATOR, "ada")
    final.refresh_from_db()
    on_board = leaderboard(final.edition, Selection())
    assert methods(contest) == [row["method"] for row in on_board] == ["a"]


@pytest.mark.parametrize(("opens", "entrants_only"), [(0.5, False), (-1, True)])
def test_a_sweeps_variant_is_out_of_sight_while_its_board_is(board, client, opens, entrants_only):
    variant = variant_of(board.edition, {"train": 2})
    variants = [variant.board, variant_of(variant, {"train": 1}).board]

    def seen():
        pages = {client.get(each.get_absolute_url()).status_code for each in variants}
        return pages, set(contents_of([], 0, "").boards)

    assert seen() == ({200}, {board, *variants})
    contest_of(phase("dev", board, opens), entrants_only=entrants_only)
    assert seen() == ({404}, set())
    with pytest.raises(Refusal, match=f"variant of {board}"):
        contest_of(phase("dev", variant.board), name="other")
