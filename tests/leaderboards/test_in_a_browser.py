import pytest
from playwright.sync_api import expect

from sightbench.site.runs.models import Run
from tests.support.rankings import enter, made_up_board, made_up_samples, new_run


@pytest.mark.slow
def test_a_board_updates_itself_keeps_ticks_and_compares_by_keyboard(live_server, page):
    board = made_up_board("plain", made_up_samples(100), hidden=True)
    first = enter(board, "first", lambda at: True)
    enter(board, "last", lambda at: False)  # A single row has nothing to be compared with.
    waiting = new_run(board.edition, "waiting", state=Run.State.QUEUED, verdict="")
    page.goto(f"{live_server.url}/boards/plain/")
    page.get_by_label(f"Compare run {first.pk}").check()
    Run.objects.filter(pk=waiting.pk).update(state=Run.State.RUNNING, stage="fitting")
    expect(page.locator("#pending")).to_contain_text("fitting", timeout=60_000)
    expect(page.get_by_label(f"Compare run {first.pk}")).to_be_checked()

    second = enter(board, "second", lambda at: at % 2)
    waiting.delete()
    expect(page.locator("#pending")).to_have_count(0, timeout=60_000)
    expect(page.locator("#leaderboard tbody tr")).to_have_count(3)
    page.get_by_label(f"Hashes and command of run {second.pk}").press("Enter")
    expect(page.get_by_text("sightbench evaluate plain second.zip")).to_be_visible()
    page.keyboard.press("Escape")
    for run in (first, second):
        page.get_by_label(f"Compare run {run.pk}").press("Space")
    page.get_by_role("button", name="Compare the ticked rows").press("Enter")
    expect(page.locator(".conclusion")).to_contain_text("first is better than second")


@pytest.mark.slow
def test_a_limit_that_is_only_typed_counts_for_files_and_snapshots(
    live_server, page, client, people
):
    board = made_up_board("plain", made_up_samples(100))
    for name, right, ms in (("slowest", 99, 9), ("middling", 80, 2), ("quickest", 60, 1)):
        enter(board, name, right.__gt__, ms=ms)
    client.force_login(people.researcher)
    cookies = client.cookies.values()
    page.context.add_cookies(
        [{"name": c.key, "value": c.value, "url": live_server.url} for c in cookies]
    )
    page.goto(f"{live_server.url}/boards/plain/?under_ms=5")
    page.get_by_role("link", name="Export").click()
    expect(page.locator("#leaderboard tbody tr")).to_have_count(2)
    page.get_by_label("Only the first").fill("1")
    for button in ("CSV", "Score against time"):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        text = download.value.path().read_text()
        assert "middling" in text and "quickest" not in text and "slowest" not in text
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Make a snapshot").click()
    expect(page.locator(".lead")).to_contain_text("under 5 ms")
    expect(page.locator("#leaderboard tbody tr")).to_have_count(1)
