import runpy

import pytest
from defusedxml import ElementTree
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from sightbench.site.accounts.tokens import issue_token
from sightbench.site.datasets.models import Dataset
from sightbench.site.pages.badges import GREY, drawn
from sightbench.site.settings import location, security
from sightbench.site.suites.definitions import create_suite
from tests.support.rankings import enter, made_up_board, made_up_samples

ORIGIN = "Access-Control-Allow-Origin"
PUBLIC = "1.2.3.4"  # Only ever written in a header.
BROWSERS = [PUBLIC, "127.0.0.1", "10.0.0.7", "fd00::7", "unknown"]
SVG = "{http://www.w3.org/2000/svg}"


def right_on(count):
    return lambda at: at < count


def texts_of(badge):
    return [each.text for each in ElementTree.fromstring(badge.content).iter(f"{SVG}text")]


@pytest.fixture
def says(client):
    def status(subject, method, **more):
        if hasattr(method, "version"):
            method = method.version.method_id
        badge = client.get(f"{subject.get_absolute_url()}badge.svg", {"method": method, **more})
        assert badge.status_code == 200
        text = texts_of(badge)[1]
        assert (GREY in badge.text) != text.startswith("#")
        return text

    return status


@pytest.fixture
def pair(plain):
    other = made_up_board("other", made_up_samples(100, prefix="other"))
    return plain, other, create_suite("pair", [plain, other])


def test_a_frame_shows_what_a_visitor_sees_whoever_is_signed_in(client, people):
    board = made_up_board("secret", made_up_samples(100, device=2), hidden=True)
    enter(board, "listed", right_on(70), team="<b>ours</b>")
    enter(board, "unpublished", right_on(90), team="theirs", published=False)
    visitors = client.get("/boards/secret/embed/")
    assert "&lt;b&gt;ours" in visitors.text
    assert "unpublished" not in visitors.text
    client.force_login(people.maintainer)
    assert "Worst slice" in client.get("/boards/secret/").text
    own = client.get("/boards/secret/embed/")
    assert own.text == visitors.text
    assert (own["Cache-Control"], own.get("Vary"), own.cookies) == ("public, max-age=60", None, {})
    assert client.get(own.request["PATH_INFO"], HTTP_IF_NONE_MATCH=own["ETag"]).status_code == 304


def test_only_the_tables_may_be_framed_with_their_refusals(client, pair):
    framed = {"/boards/plain/embed/": 200, "/suites/pair/embed/": 200}
    framed |= {"/boards/none/embed/": 404, "/suites/pair/embed/?top=0": 400}
    for address in (*framed, "/boards/plain/", "/boards/plain/cite/", "/accounts/login/"):
        reply = client.get(address)
        assert reply.status_code == framed.get(address, 200)
        assert "default-src 'self'" in reply["Content-Security-Policy"]
        assert ("frame-ancestors" in reply["Content-Security-Policy"]) != (address in framed)
        assert ("X-Frame-Options" in reply) != (address in framed)


def test_a_frame_holds_the_chosen_rows_and_says_what_it_leaves_out(client, pair):
    for board in pair[:2]:
        for count in (60, 70, 80):
            enter(board, f"right-{count}", right_on(count), team="one")
    for address in ("/boards/plain/", "/suites/pair/"):
        text = client.get(f"{address}embed/?entries=all&top=2&theme=dark").text
        assert text.index("right-80") < text.index("right-70")
        assert "right-60" not in text
        assert "The first 2 of 3. All entries" in text
        assert f'href="{address}?entries=all"' in text


def test_nothing_private_is_embedded_or_offered_even_to_a_maintainer(client, people, pair, says):
    plain, _, suite = pair
    runs = [enter(board, "mine", right_on(50), team="ours") for board in pair[:2]]
    pages = ("/boards/plain/cite/", "/suites/pair/", runs[0].version.method.get_absolute_url())
    client.force_login(people.maintainer)

    def offered():
        texts = "".join(client.get(each).text for each in pages)
        ends = ("embed/", "badge.svg")
        return [f"/{name}/{end}" in texts for name in (plain, suite) for end in ends]

    assert all(offered())
    Dataset.objects.filter(name="plain").update(public=False)
    assert not any(offered())
    for subject in (plain, suite):
        assert client.get(f"{subject.get_absolute_url()}embed/").status_code == 404
        assert says(subject, runs[0]) == "not found"


def test_a_badge_has_the_rank_of_the_table_and_names_the_metric(plain, says):
    first, second = (enter(plain, "net", right_on(n), team=f"team {n}") for n in (90, 80))
    enter(plain, "net", right_on(10), team="team 80")
    outdone = enter(plain, "older", right_on(85), team="team 90")
    private = enter(plain, "private", right_on(99), team="team 90", published=False)
    assert says(plain, first) == "#1 of 2 · accuracy 90.00%"
    assert says(plain, second) == "#2 of 2 · accuracy 80.00%"
    assert says(plain, outdone) == says(plain, "older") == "#2 of 4 entries · accuracy 85.00%"
    assert says(plain, private) == says(plain, "private") == says(plain, "9" * 80) == "not ranked"
    assert "give its number" in says(plain, "net")
    assert says(plain, first, edition=2) == "not found"
    assert "method" in says(plain, "")


def test_no_upload_takes_the_badge_of_a_built_in(plain, says):
    enter(plain, "hog-svm", right_on(90), team="ours")
    assert says(plain, "hog-svm") == "not ranked"


def test_a_suites_badge_needs_every_board(pair, says):
    plain, other, suite = pair
    for name, counts in (("even", (80, 80)), ("uneven", (90, 50)), ("half", (99,))):
        for board, count in zip((plain, other), counts, strict=False):
            enter(board, name, right_on(count))
    assert says(suite, "uneven") == "#2 of 2 · mean accuracy 70.00%"
    assert says(suite, "half") == "not ranked"
    suite.rank_by = "rank"
    suite.save()
    assert says(suite, "even") == "#1 of 2 · mean rank 1.50 places"


@given(st.text(st.characters(exclude_categories=()), max_size=30))
def test_any_text_stays_text_in_a_badge(text):
    _, status = texts_of(drawn("board", f"<a>&{text}", GREY))
    assert len(status) == len(text) + 4
    assert all(ours in (theirs, " ") for ours, theirs in zip(status, f"<a>&{text}", strict=True))


def test_other_origins_read_what_the_api_tells_a_visitor_and_no_more(
    client, plain, people, settings
):
    settings.CORS_FROM_INSIDE = True
    rows = "/api/boards/plain/leaderboard/"
    visitors = client.get(rows)
    assert visitors[ORIGIN] == client.get("/api/boards/none/")[ORIGIN] == "*"
    assert "Access-Control-Allow-Credentials" not in visitors
    bearer = f"Bearer {issue_token(people.maintainer, 'script')[1]}"
    named = [client.get(rows, HTTP_AUTHORIZATION=bearer)]
    others = [client.get("/api/account/"), client.post(rows), client.get("/accounts/login/")]
    client.force_login(people.maintainer)
    named.append(client.get(rows))
    assert not any(ORIGIN in reply for reply in (*named, *others))
    for reply in (visitors, *named):
        assert reply.status_code == 200
        assert {"Cookie", "Authorization"} <= {*reply["Vary"].split(", ")}


def test_only_reading_passes_a_preflight(client, db, settings):
    def preflight(method):
        return client.options("/api/boards/", HTTP_ACCESS_CONTROL_REQUEST_METHOD=method)

    settings.CORS_FROM_INSIDE = True
    assert (preflight("GET").status_code, preflight("GET")[ORIGIN]) == (204, "*")
    assert "Authorization" not in preflight("GET")["Access-Control-Allow-Headers"]
    assert ORIGIN not in preflight("POST")


@pytest.mark.parametrize(
    ("url", "chosen", "opened"),
    [
        ("", "", []),
        ("https://bench.example.org", "", [PUBLIC]),
        ("https://bench.example.org", "false", []),
        ("", "true", BROWSERS),
    ],
)
def test_no_page_reads_a_site_through_a_browser_inside_its_network(
    client, plain, settings, monkeypatch, url, chosen, opened
):
    monkeypatch.setattr(location, "SITE_URL", url)
    monkeypatch.setenv("SIGHTBENCH_CORS", chosen)
    for name, value in runpy.run_path(security.__file__).items():
        if name.startswith(("CORS", "ALLAUTH")):
            setattr(settings, name, value)
    for browser in BROWSERS:
        client.defaults["HTTP_X_FORWARDED_FOR" if url else "REMOTE_ADDR"] = browser
        reply = client.get("/api/boards/")
        assert (reply.status_code, ORIGIN in reply) == (200, browser in opened)
        assert ("fetch(" in client.get("/boards/plain/cite/").text) == (browser in opened)


@pytest.mark.slow
def test_the_copied_snippets_work_from_another_origin(
    live_server, page, client, people, served, tmp_path, settings
):
    settings.CORS_FROM_INSIDE = True
    board = made_up_board("plain", made_up_samples(100, device=2), hidden=True)
    run = enter(board, "mine", right_on(70), team="ours")
    client.force_login(people.maintainer)
    session = client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied(what):
        page.get_by_role("button", name=f"Copy the {what}").click()
        expect(page.get_by_role("button", name="Copied")).to_have_count(1, timeout=60_000)
        return page.evaluate("navigator.clipboard.readText()")

    page.goto(f"{live_server.url}/boards/plain/cite/")
    frame, script = copied("HTML"), copied("script")
    page.goto(live_server.url + run.version.method.get_absolute_url())
    page.get_by_alt_text("Rank on plain").click()
    forbidden = f'<iframe src="{live_server.url}/boards/plain/"></iframe>'
    (tmp_path / "index.html").write_text(frame + copied("HTML") + forbidden)

    page.goto(served.replace("127.0.0.1", "localhost"))  # The host of the live server's cookies.
    table, refused = (each.content_frame.locator("table") for each in page.locator("iframe").all())
    assert "mine" in table.text_content()
    assert "Worst slice" not in table.text_content()
    assert refused.count() == 0
    assert page.get_by_alt_text("Rank on plain").evaluate("image => image.naturalWidth") > 100
    (row,) = page.evaluate(f"async () => {{ {script} return rows; }}")
    assert (row["method"], row["worst_slice"]) == ("mine", None)

    def status(path, **options):
        fetch = "([url, options]) => fetch(url, options).then(r => r.status, () => 'blocked')"
        return page.evaluate(fetch, [live_server.url + path, options])

    bearer = f"Bearer {issue_token(people.maintainer, 'script')[1]}"
    assert status("/api/boards/", headers={"Content-Type": "application/json"}) == 200
    assert status("/api/boards/", headers={"Authorization": bearer}) == "blocked"
    assert status("/api/boards/", credentials="include") == "blocked"
    assert status("/api/account/", credentials="include") == "blocked"
    assert status("/boards/plain/") == "blocked"
