import pytest
from playwright.sync_api import expect

from sightbench.site.boards.models import Board
from sightbench.site.datasets.versions import add_samples


@pytest.mark.slow
def test_a_maintainer_hides_pictures_mends_a_neighbour_and_releases_them(
    live_server, page, client, people, board, work
):
    def visit(path):
        page.goto(live_server.url + path)

    add_samples("secret", board.dataset.latest.samples[:36])
    client.force_login(people.maintainer)
    session = {"name": "sessionid", "value": client.session.session_key, "url": live_server.url}
    page.context.add_cookies([session])
    visit("/datasets/secret/boards/new/")
    page.get_by_label("Hidden").check()
    page.get_by_text("Contest rules").click()
    page.get_by_label("Private share").fill("0.3")
    page.get_by_label("Closes at").fill("2100-01-01T12:00")
    page.get_by_role("button", name="Create the board").click()
    expect(page.get_by_text("Nothing was changed")).to_be_visible()
    expect(page.locator("#affected")).to_contain_text("final ranking is out: tiles-a")
    page.get_by_label("Go ahead").check()
    page.get_by_role("button", name="Create the board").click()
    expect(page.locator("#were-public")).to_contain_text("36 of its test images were public")

    visit("/boards/tiles-a/")
    expect(page.locator("#paused")).to_contain_text("kept by secret-1")
    page.get_by_role("link", name="Make its folds anew").click()
    expect(page.get_by_text("The test set changes")).to_be_visible()
    page.get_by_role("button", name="Move and rerun").click()
    expect(page).to_have_url(f"{live_server.url}/boards/tiles-a/editions/2/move/")
    work()
    visit("/boards/tiles-a/")
    expect(page.locator("#paused")).to_have_count(0)

    visit("/boards/secret-1/delete/")
    page.get_by_label("to confirm").fill("secret-1")
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("is deleted")).to_be_visible()
    visit("/datasets/tiles/")
    page.get_by_role("link", name="Review or release them").click()
    page.get_by_label("Show the 36").check()
    page.get_by_role("button", name="Release").click()
    expect(page.get_by_text("No image is withheld")).to_be_visible()
    assert Board.objects.get() == board
