import csv
import io
import shutil
import subprocess
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from sightbench.core.errors import Refusal
from sightbench.core.scorings import Scoring
from sightbench.core.tables.grids import written
from sightbench.site.accounts.roles import OPERATOR
from sightbench.site.boards.creation import create_board
from sightbench.site.boards.models import Phase
from sightbench.site.leaderboards.fold_tables import fold_table
from sightbench.site.leaderboards.ranking import EVERYTHING, Selection
from sightbench.site.leaderboards.rows import leaderboard
from sightbench.site.runs.moves import change_metric
from sightbench.site.runs.results import set_published
from sightbench.site.suites.comparisons import compare_in
from sightbench.site.suites.definitions import create_suite, edit_suite
from sightbench.site.suites.rows import table_of_jobs, whole_table
from tests.conftest import need
from tests.suites.conftest import IMAGES, enter_all, made_up
from tests.support.rankings import enter, made_up_board, made_up_samples


def rows_of(suite, **selection):
    return whole_table(suite, Selection(**selection)).rows


def ranks(suite, **selection):
    return [(row["label"], row["rank"]) for row in rows_of(suite, **selection)]


def test_methods_rank_by_their_mean_and_one_that_lacks_a_board_is_only_listed(suite, boards):
    enter_all(boards, "partial", [1, None, 0.5])
    enter_all(boards, "weak", [0.5, 0.5, 0.5])
    enter_all(boards, "even", [0.8, 0.8, 0.8])
    enter_all(boards, "uneven", [0.7, 0.79, 0.91])
    even, uneven, weak, partial = rows_of(suite)
    assert ranks(suite) == [("even", 1), ("uneven", 1), ("weak", 3), ("partial", None)]
    assert list(uneven["boards"].items()) == [("c", 0.7), ("a", 0.79), ("b", 0.91)]
    assert uneven["score"] == pytest.approx(0.8)
    assert even["score_interval"] == pytest.approx([0.765, 0.83], abs=0.003)
    assert (partial["score"], partial["boards"]["a"], partial["best_on"]) == (None, None, ["c"])
    assert (even["best_on"], even["like_best_on"]) == (["a"], [])
    assert (uneven["best_on"], uneven["like_best_on"]) == (["b"], ["a"])
    assert [row["like_leader"] for row in (even, uneven, weak)] == [True, True, False]


def test_mean_rank_can_order_otherwise_than_mean_score(suite, boards):
    enter_all(boards, "steady", [0.8, 0.8, 0.3])
    enter_all(boards, "lucky", [0.7, 0.7, 1])
    assert ranks(suite) == [("lucky", 1), ("steady", 2)]
    edit_suite(suite, rank_by="rank")
    assert [(r["label"], r["score"]) for r in rows_of(suite)] == [
        ("steady", 4 / 3),
        ("lucky", 5 / 3),
    ]


def test_the_table_follows_publishing_withdrawing_and_newer_runs(suite, boards):
    first = enter_all(boards, "mine", [0.9, 0.9, 0.9], team="ours")
    assert ranks(suite) == [("mine", 1)]
    set_published(first[1], False)
    assert ranks(suite) == [("mine", None)]
    set_published(first[1], True)
    [newer] = enter_all(boards, "mine", [0.6, None, None], team="ours")
    assert rows_of(suite)[0]["score"] == pytest.approx(0.8)
    private = enter_all(boards, "next", [1, 1, 1], team="theirs", published=False)
    assert ranks(suite) == [("mine", 1)]
    (row,) = table_of_jobs(suite, [private]).rows
    assert (row["label"], row["rank"], row["score"]) == ("next", 1, 1)
    table = written(table_of_jobs(suite, [private, [newer, *first[1:]]]), "table")
    assert [line.split()[0] for line in table.splitlines()[2:4]] == ["(1)", "1"]
    assert "A rank in brackets" in table


def test_a_team_stands_with_one_method_and_never_with_its_best_of_each_board(suite, boards):
    enter_all(boards, "one", [0.9, 0.5, 0.7], team="ours")
    enter_all(boards, "two", [0.5, 0.9, 0.8], team="ours", pretrained=True)
    enter_all(boards, "three", [1, 1, None], team="ours")
    assert ranks(suite) == [("two", 1)]
    assert ranks(suite, entries="all") == [("two", 1), ("one", 2), ("three", None)]
    assert ranks(suite, pretrained=False) == [("one", 1)]


def test_once_private_scores_are_out_a_team_cannot_choose_by_them(db):
    closes_at = timezone.now() + timedelta(days=1)
    sealed = made_up("sealed", hidden=True, private_share=0.5, closes_at=closes_at)
    suite, private = create_suite("pair", [sealed, made_up("open")]), sealed.edition.split.private
    chosen = enter(sealed, "chosen", lambda at: at not in private, team="ours")
    enter(sealed, "other", lambda at: at in private, team="ours")
    for name in ("chosen", "other"):
        enter(suite.boards[1], name, lambda at: True, team="ours")

    def shown(**selection):
        return [(r["label"], r["boards"]["sealed"], r["rank"]) for r in rows_of(suite, **selection)]

    assert shown(entries="all") == [("chosen", 1, 1), ("other", 0, 2)]
    Phase.objects.filter(board=sealed).update(closes_at=timezone.now())
    assert shown() == [("chosen", 0, 1)]
    set_published(chosen, False)
    assert [rank for *_, rank in shown()] == [None]


def test_boards_on_the_same_images_give_no_narrower_interval(db):
    first = made_up("first")
    boards = [first, create_board("again", first.dataset, "roles")]
    enter_all(boards, "mine", [0.8, 0.8])
    (row,), (alone,) = rows_of(create_suite("twins", boards)), leaderboard(first.edition)
    assert row["score_interval"] == pytest.approx(alone["score_interval"])


def test_comparing_gives_the_gap_and_the_boards_where_it_is_shown(suite, boards):
    enter_all(boards, "new", [0.9, 0.8, 0.7])
    enter_all(boards, "old", [0.6, 0.795, 0.8])
    enter_all(boards, "close", [0.9, 0.8, 0.695])
    enter_all(boards, "partial", [0.9, None, 0.9])
    (pair,) = compare_in(suite, ["old", "new"], OPERATOR)[0]["pairs"]
    assert pair["conclusion"].startswith("new is better than old, by 6.83 points")
    assert (pair["better_on"], pair["worse_on"]) == (["c"], ["b"])
    assert compare_in(suite, [], OPERATOR)[0]["conclusion"].startswith(
        "new cannot be told from close"
    )
    for names, cause in (
        (["new", "partial"], "partial has no result on a"),
        (["new", "nwe"], "no method or run in trio named 'nwe'"),
        (["new", "new"], "different methods"),
    ):
        with pytest.raises(Refusal, match=cause):
            compare_in(suite, names, OPERATOR)


def test_a_hidden_board_keeps_a_comparison_coarse(client, boards):
    boards[0] = made_up("hidden", hidden=True)
    create_suite("trio", boards)
    enter_all(boards, "new", [0.9, 0.8, 0.7])
    enter_all(boards, "old", [0.87, 0.8, 0.7])
    (pair,) = client.get("/api/suites/trio/compare/").json()["pairs"]
    assert pair["interval"] is None and pair["p"] in (0.001, 0.01, 0.05, 1)


def test_comparing_with_nothing_ticked_asks_for_ticks(client, suite, boards):
    enter_all(boards, "new", [0.9, 0.8, 0.7])
    enter_all(boards, "old", [0.87, 0.8, 0.7])
    table = f"http://testserver/suites/{suite}/"
    reply = client.get(f"{table}compare/", headers={"Referer": table}, follow=True)
    assert "Choose from 2" in reply.text and "Pair by pair" not in reply.text


def test_a_page_takes_as_many_queries_for_three_boards_as_for_two(client, suite, boards):
    enter_all(boards, "mine", [0.9, 0.8, 0.7])

    def queries(name):
        client.get(f"/suites/{name}/")
        with CaptureQueriesContext(connection) as made:
            assert "90.00" in client.get(f"/suites/{name}/").text
        return len(made)

    assert queries(create_suite("pair", boards[:2])) == queries(suite)


def by_technician(name, technicians):
    samples = made_up_samples(technicians * 40, classes=2, technician=technicians)
    return made_up_board(name, samples, "regime-a", settings={"train": 1, "test": 20})


def test_a_board_gives_the_same_table_by_fold(db):
    board = by_technician("three", 3)
    split = board.edition.split
    first, second, third = (fold.test for fold in split.folds)
    enter(board, "good", lambda at: at not in first[:20])
    enter(board, "other", lambda at: at not in second[:1] + third[:30])
    table, names = fold_table(board.edition, EVERYTHING), [fold.name for fold in split.folds]
    good, other = table.rows
    assert list(good["folds"].items()) == list(zip(names, (0.5, 1, 1), strict=True))
    assert (good["score"], table.overall.heading) == (pytest.approx(5 / 6), "Mean")
    assert (good["best_on"], good["like_best_on"]) == (names[1:], [])
    assert (other["best_on"], other["like_best_on"]) == (names[:1], names[1:2])


@pytest.mark.slow
def test_many_folds_are_shown_by_their_quartiles_and_exported_whole(db):
    board = by_technician("many", 31)
    enter(board, "mine", lambda at: at not in board.edition.split.folds[0].test)
    table = fold_table(board.edition, EVERYTHING)
    assert [text for text, _ in table.cells(table.rows[0])][:5] == ["0.00", *["100.00"] * 4]
    (line,) = csv.DictReader(io.StringIO(written(table, "csv")))
    assert sum(name.startswith("technician") for name in line) == 31


HOSTILE = r"=a_b & 100% {x} \input [1] ü → 中"


def test_names_stay_text_in_every_format(client, suite, boards):
    enter_all(boards, f"{HOSTILE} <i>", [0.9, 0.8, 0.7], team="@team", pretrained=True)
    enter_all(boards, "plain", [0.895, 0.5, None])

    def export(format_):
        return client.get(f"/api/suites/trio/leaderboard/export/?format={format_}").text

    first, second = csv.DictReader(io.StringIO(export("csv")))
    assert (first["label"], first["team"], first["c"]) == (f"'{HOSTILE} <i>", "'@team", "0.9")
    assert (second["rank"], second["b"], second["like_best_on"]) == ("", "", "c")
    assert "**90.00**" in export("markdown") and "_89.50_" in export("markdown")
    assert r"\textbf{90.00}" in export("latex") and r"\underline{89.50}" in export("latex")
    assert "*90.00" in export("table") and "P: pretrained." in export("table")
    assert "<i>" not in client.get("/suites/trio/").text


COST = """
NAME, BETTER, UNIT = "Cost", "lower", "s"

def score(truth, answer):
    return 0 if answer.label == truth.label else 4
"""


@pytest.mark.slow
def test_metrics_where_lower_is_better_add_up_alone_and_rank_beside_shares(boards):
    costly = [made_up(name, scorer=COST) for name in ("x", "y")]
    for name, accuracy in (("cheap", 0.9), ("dear", 0.5)):
        enter_all([*costly, boards[0]], name, [accuracy] * 3)
    cheap, dear = rows_of(create_suite("costs", costly))
    assert (cheap["score"], dear["score"]) == pytest.approx((0.4, 2))
    assert cheap["score_interval"][0] < 0.4 < cheap["score_interval"][1] < 1
    assert (cheap["best_on"], dear["like_best_on"], dear["like_leader"]) == (["x", "y"], [], False)
    with pytest.raises(Refusal, match="c ranks by Accuracy and x by Cost"):
        create_suite("mixed", [boards[0], costly[0]])
    table = whole_table(create_suite("mixed", [boards[0], costly[0]], rank_by="rank"), EVERYTHING)
    assert [(row["label"], row["score"]) for row in table.rows] == [("cheap", 1), ("dear", 2)]
    assert table.headings[:2] == ["c (Accuracy, in %)", "x (Cost, in s, lower is better)"]


def test_a_suite_follows_its_board_to_another_metric(suite, boards, work):
    old = enter_all(boards, "mine", [0.9, 0.8, 0.7])
    change_metric(boards[0], Scoring("classify", "macro_f1"))
    work()
    table = whole_table(suite, EVERYTHING)
    (row,), (moved,) = table.rows, leaderboard(boards[0].edition)
    assert (row["runs"]["c"], row["boards"]["c"]) == (moved["run"], moved["macro_f1"])
    assert table.headings[0] == "c (Macro F1, in %)"
    assert table_of_jobs(suite, [old]).rows[0]["score"] == row["score"]


@pytest.mark.slow
@pytest.mark.parametrize(("methods", "columns"), [(3, 3), (3, 30), (45, 20)])
def test_latex_compiles_and_fits_the_page(suite, boards, tmp_path, methods, columns):
    need(shutil.which("pdflatex"), "LaTeX is not on the path.")
    enter_all(boards, HOSTILE[:14] if methods > 40 else HOSTILE, [0.9, 0.8, 0.7])
    table = whole_table(suite, EVERYTHING)
    names = [f"a_{n} → [b]" for n in range(columns)]
    row = table.rows[0] | {"boards": dict.fromkeys(names, 1 / IMAGES), "best_on": names[:1]}
    table = table._replace(metrics=dict.fromkeys(names, table.metrics["a"]), rows=[row] * methods)
    head = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{head}\n{written(table, 'latex')}\\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
