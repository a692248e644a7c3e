import pytest

from sightbench.core.tables import FORMATS
from sightbench.site.boards.creation import create_board
from tests.access.rows.leaderboards import OF_BOARD, OF_BOARD_IMAGES
from tests.support.rankings import enter_answers


def boxes(sample, shrink):
    return [
        (each.label, (x0, y0, x1 - shrink * (x1 - x0), y1), 1.0)
        for each in sample.objects
        for x0, y0, x1, y1 in [each.box]
    ]


def test_a_detect_board_ranks_and_compares_by_map(scenes, client, rows):
    board = create_board("found", scenes, "k-fold", task="detect", settings={"folds": 2})
    loose = enter_answers(board, "loose", lambda sample: boxes(sample, 0.33))
    tight = enter_answers(board, "tight", lambda sample: boxes(sample, 0))
    first, second = rows(board)
    assert (first["method"], first["map"], second["map"]) == ("tight", 1, pytest.approx(0.4))
    assert first["accuracy"] == second["accuracy"] == 1 and not second["like_leader"]
    assert second["score_interval"][0] < 0.4 < second["score_interval"][1] < 1
    assert "| mAP |" in " ".join(FORMATS["markdown"].write([first]).split())
    pair = f"/compare/?run={loose.pk}&run={tight.pk}"
    assert "tight is better than loose, by 60.00 points" in client.get(pair).text
    for path in (*OF_BOARD, *OF_BOARD_IMAGES, f"/runs/{loose.pk}/images/"):
        assert client.get(path.format(board)).status_code == 200
    assert client.get(f"/runs/{loose.pk}/errors/").status_code == 400


def test_keypoints_without_homographies_rank_by_accuracy(scenes, client, rows):
    board = create_board("points", scenes, "k-fold", task="keypoints", settings={"folds": 2})
    enter_answers(board, "few", lambda sample: [(1, 1)])
    enter_answers(board, "many", lambda sample: [(n, 1) for n in range(200)])
    assert [(row["method"], row["ranked_by"]) for row in rows(board)] == [
        ("many", "accuracy"),
        ("few", "accuracy"),
    ]
    other = create_board("beside", scenes, "k-fold", task="keypoints", settings={"folds": 3})
    enter_answers(other, "few", lambda sample: [(1, 1)])
    for tab in ("", "side-by-side/", "speed/", "by-fold/", "slices/", "cite/"):
        assert "Repeatability" not in client.get(f"/boards/points/{tab}").text, tab
    assert client.get("/api/boards/points/side-by-side/").json()["ranked_by"] == ["accuracy"] * 2
    assert "whose scores are averaged" in client.get("/boards/points/").text
