"""Opens each page of the table in real Chromium, at a phone's width."""

from functools import partial
from itertools import chain

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from msgspec.structs import replace

from sightbench.core.progress import silent
from sightbench.site.boards.creation import create_board
from sightbench.site.datasets import uploads
from sightbench.site.datasets.changes import Remove
from sightbench.site.datasets.copies import search_now
from sightbench.site.datasets.drafts import add_edit
from sightbench.site.datasets.versions import add_samples
from sightbench.site.jobs.attempts import perform
from sightbench.site.jobs.leases import Lease
from sightbench.site.storage import blobs
from tests.access.rows.transfers import archive
from tests.access.table import AREAS, rows_of
from tests.access.world import finished_run
from tests.support.uploads import zipped

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# Only a table whose columns come from the data, or one of fields, may need scrolling.
LOST_COLUMNS = """[...document.querySelectorAll(
  ".table-wrap:not(:has(.matrix, .grid, .histograms, .stacked, input[type=number]))"
)].flatMap(wrap => [...wrap.querySelectorAll("thead th")].filter(
  each => each.offsetWidth && each.getBoundingClientRect().left > wrap.getBoundingClientRect().right
)).map(each => each.textContent)"""


def is_whole_page(reply):
    """Some addresses give only a part, which a page fetches."""
    return reply["Content-Type"].startswith("text/html") and "<!doctype" in reply.text[:200].lower()


def pages(area, world, client):
    """Each HTML page, as the most privileged person who may open it, and as a visitor."""
    for row in rows_of(area):
        if row.method != "get" or row.status:
            continue
        for who in dict.fromkeys([*row.allowed[-1:], *{"visitor"} & {*row.allowed}]):
            client.cookies.clear()
            if who != "visitor":
                client.force_login(getattr(world, who))
            url = row.url(world)
            reply = client.get(url, row.data(world) if callable(row.data) else row.data)
            assert reply.status_code < 400, f"{url} as {who}"
            if reply.status_code == 200 and is_whole_page(reply):
                yield reply.wsgi_request.get_full_path(), who, client.cookies.get("sessionid")


def pages_without_address(world, page):
    """Those that answer a form or a fault."""
    folder = settings.TEMPLATES[0]["DIRS"][0]
    errors = sorted(each.name for each in folder.glob("[45]*.html"))
    context = {"exception": "A cause.", "cause": "A cause.", "action": "Leave ours"}
    context |= {"run": world.run, "board": world.board, "theme": "dark"}
    for name in (*errors, "embeds/refusal.html", "runs/withdraw.html", "teams/confirm.html"):
        html = render_to_string(name, context)
        page.route(f"**/{name}", partial(_answer, html))
        yield f"/{name}", "visitor", None


def pages_in_rare_states(world, client):
    """With charts, papers' figures, findings, progress and conflicts, which the world lacks."""
    run = finished_run(world.board, world.version, confident=True)
    first, *others = world.private_dataset.latest.samples
    copied = [first, replace(first, path="copy.png", label=others[-1].label), *others]
    coil = add_samples("coil", copied, public=True).dataset
    search_now(coil.latest, silent)
    create_board("coil", coil, "k-fold", settings={"folds": 2})
    waiting = uploads.start(world.maintainer, **archive(world))
    add_edit(coil, Remove(), [others[1].path], world.maintainer)
    renamed = zipped({f"{each.label}/a.jpg": blobs.read(each.file) for each in others[1::9]})
    again = uploads.start(world.maintainer, SimpleUploadedFile("again.zip", renamed), "coil")
    perform(Lease.claim(again))
    world.maintainer.set_password("a long password")
    world.maintainer.save()
    client.force_login(world.maintainer)
    for path, sign in {
        f"/runs/{run.pk}/confidence/": "<svg",
        "/boards/coil/": "As reported in the literature",
        "/datasets/coil/health/": "Keep one of each",
        f"/imports/{waiting.pk}/": "hx-trigger",
        f"/imports/{again.pk}/": "removed, at another path",
        "/accounts/password/change/": "oldpassword",
    }.items():
        assert sign in client.get(path).text, path
        yield path, "maintainer", client.cookies["sessionid"]


def _answer(html, route):
    route.fulfill(body=html, content_type="text/html")


@pytest.mark.slow
@pytest.mark.parametrize("area", AREAS)
def test_no_page_has_console_errors_sideways_scrolling_or_serious_axe_findings(
    area, world, client, live_server, page
):
    faults, axe, opened = [], Axe(), 0
    page.on("console", lambda line: line.type == "error" and faults.append(f"{page.url}: {line}"))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.set_viewport_size({"width": 390, "height": 800})
    world.method.name = "a_method_whose_long_name_has_nowhere_to_break"
    world.method.save()
    others = chain(pages_without_address(world, page), pages_in_rare_states(world, client))
    for path, who, session in chain(
        pages(area, world, client), others if area == "operations" else ()
    ):
        page.goto("about:blank")  # Or the last page could poll without its cookie.
        page.context.clear_cookies()
        if session:
            cookie = {"name": "sessionid", "value": session.value, "url": live_server.url}
            page.context.add_cookies([cookie])
        page.emulate_media(color_scheme="dark" if who == "visitor" else "light")
        page.goto(live_server.url + path)
        if path == "/api/docs/":
            page.locator(".opblock").first.wait_for()
        opened += 1
        if page.evaluate(OVERFLOW) > 0:
            faults.append(f"{path} as {who} scrolls sideways")
        if lost := page.evaluate(LOST_COLUMNS):
            faults.append(f"{path} as {who} pushes {lost} out of view")
        faults += [
            f"{path} as {who}: {finding['id']} at {finding['nodes'][0]['html'][:120]}"
            for finding in axe.run(page).response["violations"]
            if finding["impact"] in ("serious", "critical")
        ]
    page.goto("about:blank")  # A page that polls would write to the database as it is emptied.
    assert opened
    assert not faults, "\n".join(faults)
