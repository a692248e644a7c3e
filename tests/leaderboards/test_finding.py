import re
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from sightbench.core.errors import Refusal
from sightbench.core.pictures import pixels
from sightbench.site.boards.models import Board
from sightbench.site.datasets.models import Dataset
from sightbench.site.local_home import LocalHome
from sightbench.site.operations.handovers import lot_of
from sightbench.site.runs.results import set_published
from sightbench.site.tryouts.photos import start_tryout
from tests.support.rankings import enter
from tests.support.uploads import client_of


def test_an_unlisted_board_is_found_by_those_who_manage_it_alone(plain, people):
    Board.objects.update(listed=False)
    link = 'href="/boards/plain/"'
    for path, sign in (("/", link), ("/search/?q=plain", link), ("/api/boards/", '"plain"')):
        assert sign in client_of(people.maintainer).get(path).text
        for other in (people.researcher, people.rival):
            assert sign not in client_of(other).get(path).text
    assert [(each["name"], each["listed"]) for each in LocalHome().boards()] == [("plain", False)]


def test_an_unlisted_board_is_still_offered_to_those_who_manage_it(plain, people):
    Board.objects.update(listed=False)
    export = f"/datasets/{plain.dataset}/export/"
    for path in ("/new-suite/", "/new-contest/", export):
        assert re.search('[>"]plain[<"]', client_of(people.maintainer).get(path).text), path
    assert "With the folds of" not in client_of(people.researcher).get(export).text
    assert "the board plain" in str(lot_of(plain.dataset))


def test_an_empty_site_offers_the_next_step(people):
    client = client_of(people.maintainer)
    assert "Import a dataset" in client.get("/").text
    Dataset.objects.create(name="parts")
    assert "Create a board from parts" in client.get("/").text
    assert "parts" not in client_of(people.rival).get("/").text


def test_signing_in_says_what_for(plain, client):
    page = client.get("/boards/plain/try/", follow=True).text
    assert "Sign in to try a method on your photo" in page and 'name="password"' in page
    for place in ("", "/nowhere/", "//elsewhere", "/boards/plain/"):
        assert "Sign in to" not in client.get("/accounts/login/", {"next": place}).text


def test_a_phone_s_photo_gets_advice_that_its_owner_can_follow(plain, people, monkeypatch):
    pixels._heif.cache_clear()
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    photo = SimpleUploadedFile("IMG_1.HEIC", b"\0\0\0\x18ftypheic" + bytes(40))
    with pytest.raises(Refusal, match="as a JPEG"):
        start_tryout(people.researcher, enter(plain, "some", bool), photo)


def test_a_snapshot_marks_a_withdrawn_run_and_does_not_link_it(plain, people, client):
    kept, gone = (enter(plain, name, bool) for name in ("kept", "gone"))
    snapshot = client_of(people.maintainer).post("/boards/plain/freeze/").url
    set_published(gone, False)
    page = client.get(snapshot).text
    assert kept.get_absolute_url() in page and gone.get_absolute_url() not in page
    assert page.count("since withdrawn") == 1
