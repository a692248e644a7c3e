import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightbench.core.tasks.keypoints.overlap import count_shared
from sightbench.site.demo.seed import CODES, PARTS, seed_demo
from sightbench.site.runs.models import Run
from tests.scenes.scene_boards import answered_run, careless_boxes, careless_rows, grid, scene_board

pytestmark = pytest.mark.django_db


def test_a_detect_run_shows_boxes_confusions_and_hit_rates(client, tmp_path):
    board = scene_board(tmp_path, "detect")
    run, samples = answered_run(board, "shape", careless_boxes), board.edition.split.samples
    page = client.get(run.get_absolute_url()).text
    for sample in samples:
        assert f"{sample.objects[0].label} missed" in page
        assert f"&lt;cup&gt;, not {sample.objects[1].label}" in page
    assert "spurious card" in page and "<cup>" not in page
    assert page.count(" right, 1 spurious box<") == len(samples)

    classes = client.get(f"/api/runs/{run.pk}/objects/").json()["results"]
    for each in classes:
        places = [n for s in samples for n, o in enumerate(s.objects) if o.label == each["name"]]
        assert (each["objects"], each["missed"]) == (len(places), places.count(0))
        assert each["named"].get("<cup>", 0) == places.count(1)
        assert each["hit_rate"] == (np.mean(np.greater(places, 1)) if places else None)
        assert each["spurious"] == (len(samples) if each["name"] == "card" else 0)


def test_an_object_that_was_held_out_is_best_left_alone(client, tmp_path):
    board = scene_board(tmp_path, "detect", count=12, unknown=1)
    [unknown] = board.edition.split.unknown
    run = answered_run(board, "shape", lambda sample: None)
    classes = client.get(f"/api/runs/{run.pk}/objects/").json()["results"]
    assert [each["name"] for each in classes if each["hit_rate"]] == [unknown]
    assert f"{unknown} left alone" in client.get(f"/runs/{run.pk}/scenes/").text


def test_a_read_run_sets_its_rows_against_the_truth(client, tmp_path):
    board = scene_board(tmp_path, "read")
    run = answered_run(board, "tactode", careless_rows)
    scenes = client.get(f"/api/runs/{run.pk}/scenes/").json()["results"]
    errors = [scene["tested"] - scene["right"] for scene in scenes]
    assert errors == sorted(errors, reverse=True)
    for scene, count in zip(scenes, errors, strict=True):
        tiles = [tile for row in scene["overlay"]["rows"] for tile in row]
        assert sum(tile["outcome"] != "right" for tile in tiles) == count >= 2
    assert "&lt;cup&gt;, not " in client.get(run.get_absolute_url()).text


def test_an_image_with_a_spurious_box_comes_before_perfect_ones(client, tmp_path):
    board = scene_board(tmp_path, "detect")
    split = board.edition.split
    last = split.tested(split.folds[-1])[-1]

    def boxes(sample):
        spurious = [("card", (0, 0, 9, 9), 0.5)] * (sample == last)
        return [(each.label, each.box, 0.9) for each in sample.objects] + spurious

    run = answered_run(board, "shape", boxes)
    assert client.get(f"/api/runs/{run.pk}/scenes/").json()["results"][0]["path"] == last.path


def test_a_hidden_run_draws_nothing(client, tmp_path):
    run = answered_run(scene_board(tmp_path, "detect", hidden=True), "shape", careless_boxes)
    page = client.get(run.get_absolute_url())
    assert page.status_code == 200 and "cup" not in page.text and "(spurious)" not in page.text


def test_the_keypoint_study(client, tmp_path):
    board = scene_board(tmp_path, "keypoints")
    many = answered_run(board, "keypoints-orb", grid(250), ms=1)
    answered_run(board, "keypoints-orb", grid(250), {"descriptor": "brisk"}, ms=3)
    few = answered_run(board, "keypoints-fast", grid(100, shift=2), ms=1)
    study = client.get("/api/boards/keypoints/keypoints/").json()
    by_run = {each.pop("run"): each for each in study["detectors"]}
    assert by_run[many.pk] == {
        "label": "keypoints-orb",
        "points": 250,
        "under_200": 0,
        "repeatability": 1,
        "us_per_point": 4,
        "descriptors": {"brisk": 8},
    }
    assert (by_run[few.pk]["under_200"], by_run[few.pk]["us_per_point"]) == (1, 10)
    same, near = (each["shares"] for each in study["overlaps"])
    row, column = (list(by_run).index(run.pk) for run in (many, few))
    assert (same[row][column], near[row][column], near[column][row]) == (0, 1, 0.4)

    [wall] = client.get(f"/api/runs/{few.pk}/points/").json()["results"]
    assert (wall["under_200"], wall["histogram"]) == (1, [0, 0, 0, 4, 0, 0, 0, 0, 0, 0])
    assert client.get(f"/api/runs/{few.pk}/repeatability/").json()["count"] == 3


def test_a_maintainers_study_of_a_hidden_board_has_its_points(client, people, tmp_path):
    board = scene_board(tmp_path, "keypoints", hidden=True)
    answered_run(board, "keypoints-orb", grid(250), ms=1)
    assert client.get(f"/api/boards/{board}/keypoints/").status_code in (401, 403)
    client.force_login(people.maintainer)
    [detector] = client.get(f"/api/boards/{board}/keypoints/").json()["detectors"]
    assert (detector["points"], detector["us_per_point"]) == (250, 4)


def test_a_view_for_another_task_is_refused(client, tmp_path):
    run = answered_run(scene_board(tmp_path, "read"), "tactode", careless_rows)
    for path in (f"runs/{run.pk}/objects", f"runs/{run.pk}/points", "boards/read/keypoints"):
        response = client.get(f"/api/{path}/")
        assert response.status_code == 400 and "only for boards whose task" in response.text


pixels = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 7)), max_size=8)


@given(pixels, pixels)
def test_overlap_agrees_with_plain_distances(row, column):
    counts = count_shared(
        [np.reshape(each, (-1, 2)).astype(float) for each in (row, column)], 12, 8
    )
    for radius, table in zip((0, 3), counts, strict=True):
        near = [any(np.hypot(*np.subtract(a, b)) <= radius for b in row) for a in column]
        assert table[0, 1] == sum(near)


@pytest.mark.slow
def test_the_demos_scene_boards_are_seeded_once_and_solved(work):
    seed_demo(shows=(CODES, PARTS))
    seed_demo(shows=(CODES, PARTS))
    work()
    scores = {run.label: run.scores.get().figures["accuracy"] for run in Run.objects.all()}
    assert Run.objects.count() == 4
    assert min(scores[name] for name in ("tactode", "shape", "two-stage features=orb")) >= 0.95


def test_a_runs_page_reads_its_answers_only_once(client, tmp_path, monkeypatch):
    run = answered_run(scene_board(tmp_path, "detect"), "shape", careless_boxes)
    assert "spurious card" in client.get(run.get_absolute_url()).text
    monkeypatch.setattr(Run, "transcripts", pytest.fail)
    assert "spurious card" in client.get(run.get_absolute_url()).text
    assert client.get(f"/api/runs/{run.pk}/objects/").json()["count"]
