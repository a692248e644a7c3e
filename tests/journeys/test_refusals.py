"""Whatever is refused in a browser comes back to its page, with the cause and what was typed."""

import errno
import io
from unittest.mock import patch

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from sightbench.core.archives import File
from sightbench.core.errors import in_words
from sightbench.site.accounts.tokens import issue_token
from tests.support.browsing import Browser
from tests.support.contests import contest_of, entrant, phase, send
from tests.support.uploads import client_of

BOARD, CITE = "/boards/tiles-a/", "/boards/tiles-a/cite/"
SENT_BY_TWO_CLICKS = """button => {
    let sent = 0;
    addEventListener("submit", event => { sent += !event.defaultPrevented; });
    button.click();
    button.click();
    return sent;
}"""


@pytest.mark.parametrize(
    ("who", "page", "method", "address", "cause"),
    [
        (None, BOARD, "get", "/compare/", ">Choose from 2"),
        (None, BOARD, "get", f"{BOARD}?under_ms=-1", ">The time limit must be a number of at"),
        (None, CITE, "get", "/api/boards/tiles-a/leaderboard/export/?top=0", ">The number of rows"),
        (None, "/datasets/tiles/", "get", "/api/datasets/tiles/export/", "Sign in first"),
        ("researcher", "/account/", "post", "/account/tokens/", "” is required."),
        ("researcher", "/account/", "post", "/account/tokens/99/revoke/", "no longer there"),
        ("researcher", f"{BOARD}?entries=all", "post", f"{BOARD}baselines/", "This is for the"),
    ],
)
def test_a_refusal_leads_back_to_the_page(board, people, who, page, method, address, cause):
    reply = Browser(who and getattr(people, who)).go(address, page, method)
    assert (reply.status_code, reply.wsgi_request.get_full_path()) == (200, page)
    assert cause in reply.text


def test_what_another_tab_has_deleted_leads_to_the_nearest_page_that_is_left(people):
    for gone, left in (("/suites/gone/delete/", "/suites/"), ("/methods/9/", "/methods/")):
        reply = Browser(people.maintainer).go(gone, gone, "post")
        assert (reply.status_code, reply.wsgi_request.path) == (200, left)
        assert reply.text.count("no longer there") == 1


def test_suspending_asks_first_and_is_not_offered_for_the_only_maintainer(people):
    client = client_of(people.maintainer)
    assert 'data-confirm="Suspend' in client.get(f"/people/{people.researcher.pk}/").text
    assert "Suspend" not in client.get(f"/people/{people.maintainer.pk}/").text


def test_a_full_disk_leads_back_to_the_form(people):
    full = OSError(errno.ENOSPC, "No space left on device")
    with patch("sightbench.site.accounts.tokens.issue_token", side_effect=full):
        sent = {"token-name": "laptop"}
        reply = Browser(people.researcher).go("/account/tokens/", "/account/", "post", sent)
    assert reply.status_code == 200 and "The disk is full" in reply.text


def test_a_full_disk_is_not_blamed_on_the_file_that_was_being_copied():
    with pytest.raises(OSError) as raised, File(0, io.BytesIO).reading():
        raise OSError(errno.ENOSPC, "No space left on device", "/scratch/a.png")
    assert "is full" in in_words(raised.value) and "/scratch/a.png" in in_words(raised.value)


@pytest.mark.parametrize(
    "page",
    ["", "https://example.org/", "http://testserver//example.org/", "/compare/", "/compare/?a"],
)
def test_with_no_page_of_ours_to_go_back_to_the_refusal_is_shown_as_it_is(db, page):
    reply = Browser(None).go("/compare/", page)
    assert (reply.status_code, reply.wsgi_request.path) == (400, "/compare/")
    assert "Choose from 2" in reply.text


def test_a_program_is_told_which_parameter_is_wrong(db, client):
    cause = client.get("/api/compare/?run=x").json()["detail"]
    assert cause == "run: Choose from 2 to 10 results to compare."


def test_a_script_on_a_page_still_gets_json(db, client):
    headers = {"Referer": "http://testserver/", "Accept": "application/json"}
    assert client.get("/api/boards/nothing/", headers=headers).json()["detail"]


def test_an_address_that_only_takes_forms_leads_to_its_page(people):
    for address in ("/account/tokens/", "/account/tokens/1/revoke/"):
        reply = Browser(people.researcher).go(address)
        assert (reply.status_code, reply.wsgi_request.path) == (200, "/account/")


def test_a_part_of_a_page_is_not_filled_with_the_page_for_signing_in(db, client):
    headers = {"Referer": "http://testserver/submissions/", "HX-Request": "true"}
    reply = client.get("/submissions/", headers=headers)
    assert reply["HX-Redirect"] == "/accounts/login/?next=/submissions/"


@pytest.fixture
def visit(page, live_server):
    def as_user(user, address):
        session = client_of(user).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(live_server.url + address)

    expect.set_options(timeout=90_000)
    yield as_user
    expect.set_options(timeout=None)
    page.goto("about:blank")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.slow
def test_a_refused_pick_keeps_its_ticks(board, page, visit):
    contest = contest_of(phase("dev", board, entry="picked", picks=2))
    user = entrant(contest, "ada")
    for name in ("one", "two", "three"):
        send(user, board, name)
    visit(user, contest.schedule[0].get_absolute_url())
    for box in page.locator("[name=entries]").all():
        box.check()
    press(page, "Save the picks")
    page.locator(".notice.error").wait_for()
    expect(page.locator("[name=entries]:checked")).to_have_count(3)
    page.reload()
    expect(page.locator("[name=entries]:checked")).to_have_count(0)


@pytest.mark.slow
def test_a_form_outlasts_its_sign_in_and_revoking_asks(people, page, visit):
    (user := people.researcher).set_password("a long password")
    user.save()
    issue_token(user, "old")
    visit(user, "/account/")
    name = page.locator("[name=token-name]")
    name.fill("laptop")
    page.context.clear_cookies(name="csrftoken")
    press(page, "Make a token")
    page.get_by_text("That form had expired").wait_for()
    expect(name).to_have_value("laptop")

    Session.objects.all().delete()
    press(page, "Make a token")
    page.get_by_text("You are no longer signed in").wait_for()
    page.fill("[name=login]", user.username)
    page.fill("[name=password]", "a long password")
    page.press("[name=password]", "Enter")
    expect(name).to_have_value("laptop")

    page.once("dialog", lambda question: question.dismiss())
    press(page, "Revoke")
    assert page.get_by_role("button", name="Make a token").evaluate(SENT_BY_TWO_CLICKS) == 1
    page.locator("#new-token").wait_for()
    expect(name).to_have_value("")
    assert sorted(map(str, user.tokens.all())) == ["laptop", "old"]
