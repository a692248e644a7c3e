"""What a hidden board does to its neighbours is confirmed, told truthfully, and can be undone."""

import re
from html import unescape

import pytest
from django.apps import apps
from PIL import Image

from sightbench.site.boards.creation import create_board
from sightbench.site.boards.holds import holds
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.withholdings import release
from sightbench.site.datasets import picture_sets
from sightbench.site.datasets.details import change_dataset
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.datasets.models import CopySearch, Screening, Withholding
from sightbench.site.datasets.secrecy import visible_samples
from sightbench.site.datasets.versions import add_samples, create_version
from sightbench.site.methods.presets import built_in_version
from sightbench.site.operations.deletions import delete_board, delete_dataset
from tests.access.world import finished_run
from tests.support.secrets import (
    SEALED,
    TWO_FOLDS,
    made_up_dataset,
    private,
    sample,
    shown,
    trained,
)
from tests.support.uploads import client_of

CONTEST = {"name": "contest", "protocol": "k-fold", "task": "classify", "hidden": True}


@pytest.fixture
def maintainer(client, people):
    client.force_login(people.maintainer)
    return client


@pytest.fixture
def neighbour(db):
    """An open board, half of whose pictures also stand in the private dataset `secret`."""
    made_up_dataset("secret", range(40), public=False)
    return create_board("open", made_up_dataset("public", range(20, 60)), "k-fold", **TWO_FOLDS)


def hide(name="contest", dataset="secret", **options):
    found = apps.get_model("datasets", "Dataset").objects.named(dataset)
    return create_board(name, found, "k-fold", **TWO_FOLDS, **{"hidden": True} | options)


def post(client, url, **data):
    return client.post(f"/api/{url}/", data, "application/json")


def test_the_api_names_what_is_affected_and_needs_a_confirmation(maintainer, neighbour):
    new = CONTEST | TWO_FOLDS | SEALED | {"dataset": "secret"}
    affects = post(maintainer, "board-previews", **new).json()["affects"]
    assert affects == {"datasets": ["public"], "boards": ["open"], "paused": ["open"]}
    refused = post(maintainer, "boards", **new)
    assert refused.status_code == 400 and "hides: public" in refused.json()["detail"]
    assert not Withholding.objects.exists()
    made = post(maintainer, "boards", **new, confirm=True).json()
    assert (made["were_public"], made["kept_back"]) == (20, True)
    assert CopySearch.objects.filter(version__dataset__name="secret").exists()


def test_a_lone_board_needs_none(maintainer, neighbour):
    made_up_dataset("alone", range(100, 140))
    assert post(maintainer, "boards", **CONTEST, dataset="alone").status_code == 201


def test_a_move_needs_one_too_and_says_how_the_test_set_changes(maintainer, neighbour):
    board = hide(dataset=made_up_dataset("alone", range(100, 140)).name)
    create_version(board.dataset, [sample(n) for n in range(50, 80)])
    preview = post(maintainer, "boards/contest/move/preview").json()
    assert preview["tests"] == {"kept": 0, "removed": 40, "added": 30}
    assert "The whole test set changes" in maintainer.get("/boards/contest/move/").text
    release(board.dataset)
    Withholding.objects.filter(cause="arrived").delete()  # As if the board had come after them.
    assert "logs: open" in post(maintainer, "boards/contest/move").json()["detail"]
    assert "tick the box" in maintainer.post("/boards/contest/move/", {"confirm": "stale"}).text
    assert board.editions.count() == 1
    assert post(maintainer, "boards/contest/move", confirm=True).status_code == 202


@pytest.mark.parametrize("how", ["stays public", "made private", "deleted", "hidden twice"])
def test_a_board_on_pictures_that_were_public_says_so(client, db, how):
    once = made_up_dataset("once", range(10))
    secret = made_up_dataset("secret", range(40), public=False)
    if how == "made private":
        change_dataset(once, public=False)
    elif how == "deleted":
        delete_dataset(once, "once")
    elif how == "hidden twice":
        hide("first")
    hide()
    change_dataset(secret, public=True)
    assert client.get("/api/boards/contest/").json()["were_public"] == 10
    assert "10 of its test images were public" in client.get("/boards/contest/").text
    assert "once public" in client.get("/").text


def test_a_board_that_hid_them_first_does_not(client, db, work):
    secret = made_up_dataset("secret", range(40), public=False)
    hide()
    change_dataset(secret, public=True)
    made_up_dataset("secret", range(40, 50))
    assert hide("second").edition.were_public == 0
    assert "were-public" not in client.get("/boards/contest/").text


@pytest.mark.parametrize("who", [None, "researcher"])
def test_a_neighbour_says_so_and_offers_no_link_that_is_refused(client, people, board, who):
    for name, wrong_every in (("hsg-knn", 3), ("hog-svm", 7)):
        finished_run(board, built_in_version(name), wrong_every)
    hide(dataset=add_samples("secret", board.dataset.latest.samples[:8]).dataset.name)
    if who:
        client.force_login(getattr(people, who))
    page = client.get("/boards/tiles-a/").text
    assert "withheld for a hidden board" in page and "labels are public" not in page
    assert "Try it" not in page
    assert client.get("/api/boards/tiles-a/").json()["kept_back"]
    waiting, seen = ["/"], set()
    while waiting:
        response = client.get(url := waiting.pop())
        assert response.status_code < 400, url
        if "html" in response["Content-Type"]:
            links = re.findall(
                r'(?:href|src)="(/(?:boards|runs|compare|api/[bcr])[^"#]*)', response.text
            )
            waiting += (new := set(map(unescape, links)) - seen)
            seen |= new
    assert "/boards/tiles-a/cite/" in seen


@pytest.mark.parametrize("route", ["page", "api", "with the board", "with the dataset"])
def test_maintainers_see_the_cause_and_can_lift_it(maintainer, neighbour, route):
    board = hide()
    for url in ("/datasets/public/", "/boards/open/"):
        assert "20 images: The hidden board contest" in maintainer.get(url).text
    assert maintainer.get("/api/datasets/public/").json()["withheld"] == 20
    assert post(maintainer, "withheld/release", dataset="secret").json() == {"released": 0}
    delete_board(board, "contest", reveal=route == "with the board")
    if route != "with the board":
        (hold,) = maintainer.get("/api/withheld/?dataset=public").json()["holds"]
        assert (hold["releasable"], hold["causes"][0]["cause"]) == (40, "deleted")
        maintainer.post("/withheld/", {"dataset": "secret", "confirm": 39})
        assert len(shown(neighbour.dataset)) == 20
    if route == "page":
        maintainer.post("/withheld/", {"dataset": "secret", "confirm": 40})
    elif route == "api":
        assert post(maintainer, "withheld/release", dataset="secret").json() == {"released": 40}
    elif route == "with the dataset":
        delete_dataset(board.dataset, "secret")
    assert len(shown(neighbour.dataset)) == 40
    assert "No image is withheld" in maintainer.get("/withheld/").text


def test_whoever_exports_withheld_images_is_told(maintainer, people, neighbour):
    warning = "not pass it to entrants"
    assert warning not in maintainer.get("/datasets/public/export/").text
    hide()
    assert warning in maintainer.get("/datasets/public/export/").text
    assert warning not in client_of(people.researcher).get("/datasets/public/export/").text


def test_what_an_upgrade_could_not_explain_is_said_and_can_be_released(maintainer, neighbour):
    hide()
    Withholding.objects.create(pictures=picture_sets.store(sample(n).pixels for n in range(50, 53)))
    Edition.objects.filter(board__name="contest").update(were_public=None)
    assert "no record" in maintainer.get("/boards/contest/").text
    assert post(maintainer, "withheld/release", dataset=None).json() == {"released": 3}
    assert len(shown(neighbour.dataset)) == 20


@pytest.fixture
def photos(tile_photos, tmp_path):
    """Writes drawn photos, or smaller JPEG copies of them, into a folder to import."""
    originals = sorted(path for path in tile_photos.rglob("*") if path.is_file())[:24:2]

    def write(folder, role, numbers, copies=False):
        for n in numbers:
            path = tmp_path / folder / role / f"class-{n % 2}" / f"{'copy' * copies}{n}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            with Image.open(originals[n]) as image:
                size = [side * 4 // 5 if copies else side for side in image.size]
                image.convert("RGB").resize(size).save(path, quality=90)
        return tmp_path / folder

    return write


def test_near_copies_never_show(db, photos, work, people):
    def names(number):
        visible = visible_samples(dataset.version(number), people.researcher)
        return {each.path.rsplit("/")[-1].removesuffix(".jpg") for each in visible}

    photos("first", "test", range(4)), photos("first", "train", range(4, 8))
    dataset = import_dataset(photos("first", "train", [0], copies=True), "set").dataset
    board = create_board("hidden", dataset, "roles", hidden=True)
    change_dataset(dataset, public=True)
    assert names(1) == set()
    work()
    assert names(1) == set("4567")
    photos("second", "train", [8])
    import_dataset(photos("second", "train", [1], copies=True), "set")
    assert names(2) == set("4567")
    work()
    assert names(2) == set("45678")
    assert [(c["cause"], c["images"]) for c in holds()[0]["causes"]] == [
        ("tested", 4),
        ("copies", 2),
    ]
    delete_board(board, "hidden", reveal=True)
    assert len(names(2)) == 11


def test_a_near_copy_of_a_private_picture_leaves_training_once_it_is_found(db, photos, work):
    photos("all", "test", range(6)), photos("all", "train", range(6, 10))
    dataset = import_dataset(photos("all", "train", range(6), copies=True), "set").dataset
    board = create_board("hidden", dataset, "roles", **SEALED)
    work()
    name = {s.pixels: s.path.rsplit("/")[-1] for s in dataset.latest.samples}
    assert len(trained(board)) == 7
    assert not {f"copy{name[p]}" for p in private(board)} & {name[p] for p in trained(board)}


def test_a_failed_search_keeps_pictures_back_and_can_be_tried_again(maintainer, db, work):
    made_up_dataset("secret", range(4), public=False, role="train")
    dataset = made_up_dataset("secret", range(4, 8), public=False, role="test")
    create_board("hidden", dataset, "roles", hidden=True)
    work()  # The made-up pictures have no files.
    assert not shown(dataset) and "Search again" in maintainer.get("/withheld/").text
    maintainer.post("/withheld/", {"dataset": "secret"})
    assert Screening.objects.filter(state="queued").exists() and not shown(dataset)


def test_rules_opened_earlier_do_not_undo_a_later_change(maintainer, neighbour):
    form = maintainer.get("/boards/open/edit/").context["form"]
    opened = {"opened": form["opened"].value(), "listed": "on", "description": "Mine"}
    read = maintainer.get("/api/boards/open/").json()
    maintainer.patch("/api/boards/open/", {"daily_quota": 7}, "application/json")
    assert maintainer.patch("/api/boards/open/", read, "application/json").status_code == 409
    maintainer.post("/boards/open/edit/", opened)
    assert Board.objects.values_list("description", "phase__daily_quota").get() == ("Mine", 7)


@pytest.mark.slow
def test_the_commands_ask_list_and_release(site, photos, tmp_path):
    folder = photos("all", "train", range(8))
    for name in ("public", "secret"):
        site.run("dataset", "import", folder, "--name", name, "--public")
    create = ("board", "create", "--protocol", "k-fold", "--set", "folds=2", "--dataset")
    site.run(*create, "public", "open")
    assert "logs: open" in site.run(*create, "secret", "h", "--hidden", check=False).stderr
    assert site.json(*create, "secret", "h", "--hidden", "--yes")["were_public"] == 8
    exported = site.run("dataset", "export", "public", tmp_path / "public.zip").stdout
    assert "withhold 8 of them, so do not pass it to entrants" in exported
    late = site.run("board", "edit", "h", "--closes-at", "9999-12-31T23:59-12:00", check=False)
    assert "must lie between" in late.stderr
    site.run("board", "delete", "h", "--yes")
    assert "withheld release secret" in site.run("withheld", "list", "public").stdout
    assert "--yes" in site.run("withheld", "release", "secret", check=False).stderr
    assert site.json("withheld", "release", "secret", "--yes") == {"released": 8}
    assert site.json("dataset", "show", "public")["withheld"] == 0
