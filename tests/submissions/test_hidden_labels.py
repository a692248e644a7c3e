"""Boards that hand out their test images and keep the labels."""

import io
import json
import random
import zipfile

import numpy as np
import pytest
from django.utils import timezone
from msgspec.structs import replace
from PIL import Image

import sightbench
from sightbench.core.errors import Refusal
from sightbench.core.hashes import dataset_hash, folds_hash
from sightbench.core.samples import Object
from sightbench.site.accounts.tokens import issue_token
from sightbench.site.boards.creation import create_board
from sightbench.site.boards.image_ids import places_by_id
from sightbench.site.boards.models import Board, Edition, Phase
from sightbench.site.datasets.details import change_dataset
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.datasets.versions import add_samples
from sightbench.site.leaderboards.rows import leaderboard
from sightbench.site.operations.deletions import delete_board
from sightbench.site.runs.moves import move_board
from sightbench.site.suites.definitions import create_suite
from tests.support.secrets import SEALED_LABELS, sample
from tests.support.uploads import FIRST_LABEL, client_of, upload

CLASSES = ["red", "green", "blue"]  # A picture's class is its brightest channel.


@pytest.fixture
def samples(db, tmp_path):
    """Two of each class to train on, and four to test on."""
    noise = np.random.default_rng(0)
    for channel, name in enumerate(CLASSES):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number in range(6):
            pixels = noise.integers(0, 120, (48, 48, 3), np.uint8)
            pixels[..., channel] += 120
            Image.fromarray(pixels).save(tmp_path / "photos" / name / f"{number}.png")
    found = import_dataset(tmp_path / "photos", "source").dataset.latest.samples
    return [replace(each, role="train" if each.path[-5] in "01" else "test") for each in found]


def contest(samples, name="contest", public=False, **options):
    """Unless it is public from the start, its training images wait for a worker's search."""
    dataset = add_samples(name, samples, public=public).dataset
    board = create_board(name, dataset, "roles", **{"hidden_labels": True} | options)
    change_dataset(dataset, public=True)
    return board


def download(user, board):
    return client_of(user).get(f"/api/boards/{board}/test-images/").getvalue()


def class_of(image):
    return CLASSES[np.asarray(image).mean((0, 1)).argmax()]


def answers(user, board, answer=class_of):
    archive = zipfile.ZipFile(io.BytesIO(download(user, board)))
    rows = [line.split(",") for line in archive.read("predictions.csv").decode().split()[1:]]
    lines = (f"{id_},{answer(Image.open(archive.open(file)))}\n" for id_, _, file, _ in rows)
    return "id,label\n" + "".join(lines)


def test_a_file_gets_a_coarse_row_under_the_quota_of_secrets(samples, people):
    board, client = contest(samples), client_of(people.researcher)
    table = answers(people.researcher, board, lambda image: class_of(image).replace("red", "blue"))
    assert upload(people.researcher, board, "a.csv", table[:-30]).status_code == 400  # It is free.
    replies = [upload(people.researcher, board, "a.csv", table) for _ in range(6)]
    assert [each.status_code for each in replies] == [201] * 5 + [400]
    assert "daily quota of 5" in replies[-1].content.decode()
    row = replies[0].json()["row"]
    assert (row["score"], row["folds"], row["worst_slice"]) == (pytest.approx(2 / 3), [], None)
    for part in ("images", "confusions", "classes"):
        url = f"/api/runs/{row['run']}/{part}/"
        assert client.get(url).status_code == 403
        assert client_of(people.maintainer).get(url).status_code == 200
    about = client.get(f"/api/boards/{board}/").json()
    assert (about["hidden"], about["hidden_labels"], about["were_public"]) == (False, True, 0)


@pytest.mark.parametrize("as_crops", [False, True])
def test_what_is_handed_out_does_not_depend_on_the_test_truth(samples, people, as_crops):
    def labelled(each, label, path):
        if not as_crops:
            return replace(each, label=label, path=path, attributes={"note": label})
        boxes = tuple(Object(label, (x, 0, x + 24, 48)) for x in (0, 24))
        return replace(each, label=None, objects=boxes, path=path)

    def handouts(board):
        folds = client_of(people.researcher).get(f"/api/boards/{board}/folds/").getvalue()
        return download(people.researcher, board), json.loads(folds)["split"]

    trained = [labelled(each, each.label, each.path) for each in samples if each.role == "train"]
    tests = [each for each in samples if each.role == "test"]
    board = contest([*trained, *(labelled(a, a.label, a.path) for a in tests)], public=True)
    others = random.Random(0).sample(tests, len(tests))
    swapped = [labelled(a, b.label, b.path) for a, b in zip(tests, others, strict=True)]
    other = contest([*trained, *swapped], "other", public=True)
    Board.objects.update(id_secret=board.id_secret)
    assert folds_hash(other.edition.split) != folds_hash(board.edition.split)
    before = handouts(board)
    assert handouts(other) == before
    assert len(before[1]["folds"][0]["train"]) == 6 * (1 + as_crops)
    names = zipfile.ZipFile(io.BytesIO(before[0])).namelist()
    assert names[:2] == ["predictions.csv", "classes.txt"]
    assert names[2:] == sorted(names[2:])
    assert len(names[2:]) == 12 * (1 + as_crops)


def test_a_refusal_does_not_name_a_class_that_is_held_out(samples, people):
    board = contest(samples, settings={"unknown": 1})
    [held_out] = board.edition.split.unknown
    table = answers(people.researcher, board, lambda image: "purple")
    refusal = upload(people.researcher, board, "a.csv", table).content.decode()
    assert {name for name in CLASSES if name in refusal} == set(CLASSES) - {held_out}


def test_predictions_reach_the_final_ranking_and_outlast_a_corrected_label(samples, people, work):
    board = contest(samples, **SEALED_LABELS)
    table = answers(people.researcher, board)
    row = upload(people.researcher, board, "a.csv", table).json()["row"]
    assert (row["score"], row["tested"]) == (1, 6)
    split = board.edition.split
    private = split.samples[split.private[0]]
    corrected = replace(private, label=next(name for name in CLASSES if name != private.label))
    move_board(board, add_samples("contest", [corrected]))
    work()
    assert upload(people.researcher, board, "a.csv", table).json()["row"]["score"] == 1
    Phase.objects.update(closes_at=timezone.now())
    board.refresh_from_db()
    assert leaderboard(board.edition)[0]["score"] == pytest.approx(5 / 6)


def test_files_under_one_name_make_a_row_of_a_suite(samples, people):
    boards = [contest(samples), contest(samples, "few", settings={"train": 1})]
    create_suite("both", boards)
    assert not places_by_id(boards[0].edition).keys() & places_by_id(boards[1].edition)
    for board in boards:
        upload(people.researcher, board, "a.csv", answers(people.researcher, board), publish=True)
    assert sightbench.connect().suite("both").leaderboard()[0]["score"] == 1


def test_the_export_and_the_client_give_training_truth_alone(
    samples, people, live_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    contest(samples, public=True, settings={"train": 1})
    export = client_of(people.researcher).get("/api/datasets/contest/export/?board=contest")
    archive = zipfile.ZipFile(io.BytesIO(export.getvalue()))
    [listing] = [name for name in archive.namelist() if name.startswith("fold")]
    assert "train" in listing
    assert sum(name.endswith(".png") for name in archive.namelist()) == 6
    site = sightbench.connect(live_server.url, issue_token(people.researcher, "test")[1])
    [fold] = (board := site.board("contest")).folds
    assert [class_of(each.image) for each in fold.train] == [each.label for each in fold.train]
    assert (len(fold.train), set(fold.test.classes)) == (3, set(CLASSES))
    assert {(each.label, each.role, *each.attributes) for each in fold.test} == {(None, None)}
    (method := tmp_path / "first.py").write_text(FIRST_LABEL)
    with board.fit(method) as recognise:
        assert recognise(fold.test[0].image) in CLASSES
    rows = "".join(f"{each.path},{class_of(each.image)}\n" for each in fold.test)
    (file := tmp_path / "mine.csv").write_text(f"id,label\n{rows}")
    assert board.submit(file).wait()["score"] == 1
    with pytest.raises(Refusal, match="submit to get a score"):
        board.evaluate("hog-svm")


def made_up(name="made-up", clip=lambda number: number):
    samples = [
        sample(
            n, "train" if n < 8 else "test", clip=str(clip(n)), size=str(n % 2), site=str(n // 8)
        )
        for n in range(24)
    ]
    return add_samples(name, samples).dataset


@pytest.mark.parametrize(
    ("protocol", "options", "cause"),
    [
        ("k-fold", {"settings": {"folds": 2}}, "24 of the training images are also tested"),
        ("transfer", {"settings": {"by": "site"}}, "training images are also tested"),
        ("episodes", {"settings": {"ways": 2, "test": 1, "episodes": 2}}, "names the few classes"),
        ("transfer", {"settings": {"by": "size", "train": 0}}, "have one class"),
        ("roles", {"hidden": True}, "Choose one"),
    ],
)
def test_folds_that_would_tell_labels_are_refused(db, protocol, options, cause):
    with pytest.raises(Refusal, match=cause):
        create_board("b", made_up(), protocol, hidden_labels=True, **options)


def test_frames_of_a_tested_clip_cannot_be_trained_on(db):
    with pytest.raises(Refusal, match="frames of a clip"):
        create_board("b", made_up(clip=lambda number: number % 16), "roles", hidden_labels=True)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({"hidden": True}, {"hidden_labels": True}, "keeps them secret"),
        ({"hidden_labels": True}, {"hidden": True}, "hands them out"),
        ({"hidden_labels": True}, {"hidden_labels": True, "where": {"size": "0"}}, "together"),
        (
            {"hidden_labels": True, "label_from": "site"},
            {"hidden_labels": True, "where": {"site": "0,1"}},
            "together",
        ),
    ],
)
def test_one_board_does_not_give_away_what_another_hides(db, first, second, cause):
    create_board("first", made_up(), "roles", **first)
    with pytest.raises(Refusal, match=cause):
        create_board("second", made_up("again"), "roles", **second)


def test_boards_with_the_same_images_follow_a_renamed_class_in_turn(db):
    dataset = made_up()
    boards = [create_board(name, dataset, "roles", hidden_labels=True) for name in "ab"]
    renamed = [replace(each, label=each.label.upper()) for each in dataset.latest.samples]
    version = add_samples(dataset.name, renamed)
    for board in boards:
        split = move_board(board, version).edition.split
        assert split.classes(split.folds[0]) == ["CLASS-0", "CLASS-1"]


def test_crops_are_not_handed_out_beside_their_photos(db):
    box = (Object("part", (0, 0, 40, 40)),)
    scenes = [
        replace(each, label=None, objects=box, width=80, height=80)
        for each in made_up().latest.samples
    ]
    dataset = add_samples("scenes", scenes).dataset
    create_board("boxes", dataset, "roles", task="detect", hidden_labels=True)
    with pytest.raises(Refusal, match="together"):
        create_board("crops", dataset, "roles", hidden_labels=True)


@pytest.mark.parametrize(("who", "were_public"), [("maintainer", 0), ("researcher", 12)])
def test_images_that_were_handed_out_are_not_called_hidden(samples, people, who, were_public):
    board = contest(samples)
    download(getattr(people, who), board)
    again = create_board("again", board.dataset, "roles", hidden_labels=True)
    assert again.edition.were_public == 0
    for each in (board, again):
        delete_board(each, each.name)
    hidden = create_board("hidden", board.dataset, "roles", hidden=True)
    assert hidden.edition.were_public == were_public


def test_no_hash_of_the_board_confirms_a_guess_at_its_labels(samples):
    board = contest(samples, public=True)
    twin = create_board("twin", board.dataset, "roles", hidden_labels=True)
    plain = dataset_hash(board.dataset.latest.samples), folds_hash(board.edition.split)
    keyed = [(each.edition.dataset_hash, each.edition.folds_hash) for each in (board, twin)]
    assert len({*plain, *keyed[0], *keyed[1]}) == 6


@pytest.mark.parametrize("were_public", [False, True])
def test_nor_does_a_hash_of_an_open_board_made_before_or_after(samples, were_public):
    def plain(board):
        edition = Board.objects.get(pk=board.pk).edition
        return (
            edition.dataset_hash == dataset_hash(edition.version.samples),
            edition.folds_hash == folds_hash(edition.split),
        )

    def open_boards(name):
        apart = {"where": {"role": "train"}, "settings": {"folds": 2}}
        sharing = create_board(f"{name}-sharing", dataset, "roles")
        return sharing, create_board(f"{name}-apart", dataset, "k-fold", **apart)

    dataset = add_samples("photos", samples, public=were_public).dataset
    before = open_boards("before")
    create_board("labels", dataset, "roles", hidden_labels=True)
    assert [*map(plain, before)] == [(were_public, were_public), (were_public, True)]
    assert [*map(plain, open_boards("after"))] == [(False, False), (False, True)]
    cited = list(Edition.objects.order_by("pk").values_list("dataset_hash", "folds_hash"))
    create_board("twin", dataset, "roles", hidden_labels=True)
    assert (
        list(Edition.objects.order_by("pk").values_list("dataset_hash", "folds_hash"))[:-1] == cited
    )
    trained = add_samples("trained", [each for each in samples if each.role == "train"]).dataset
    assert all(plain(create_board("trained", trained, "k-fold", settings={"folds": 2})))
