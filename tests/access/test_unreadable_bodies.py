import json

import pytest
from django.test import Client

from sightbench.site.web.json_bodies import Renderer
from tests.access.table import all_rows, undone

BODIES = {
    "[" * 1000 + "]" * 1000: "nested more than 32 deep",
    '{"a":' * 100_000: "nested more than 32 deep",
    '{"params":' + "[" * 900 + "]" * 900 + "}": "nested more than 32 deep",
    r'{"entries": "\ud800"}': "half of a character",
    r'{"name": [{"\udfff": 1}]}': "half of a character",
    "[null, null]": "must be an object",
}


@pytest.mark.slow
def test_every_endpoint_that_reads_json_names_what_is_wrong_with_it(world):
    refused = set()
    for row in all_rows():
        if row.method == "get" or not row.allowed:
            continue
        for body, cause in BODIES.items():
            with undone():
                client, url = Client(SERVER_NAME="localhost"), row.url(world)
                if not url.startswith("/api/"):
                    break
                if row.allowed[-1] != "visitor":
                    client.force_login(getattr(world, row.allowed[-1]))
                reply = client.generic(row.method.upper(), url, body, "application/json")
            assert reply.status_code < 500
            if (row.data or url.endswith("/snapshots/")) and reply.status_code != 415:  # Files.
                assert reply.status_code == 400 and cause in reply.json()["detail"], url
                refused.add(url)
    assert len(refused) > 10 and any(url.endswith("/snapshots/") for url in refused)


@pytest.mark.parametrize("charset", ["utf-7", "unicode_escape", "rot13", "zlib"])
@pytest.mark.parametrize("address", ["/api/boards/", "/accounts/login/"])
def test_a_charset_that_can_make_bad_text_is_refused(client, db, charset, address):
    kind = f"application/x-www-form-urlencoded; charset={charset}"
    reply = client.generic("POST", address, b"login=%2B2AA-", kind)
    assert reply.status_code == 400 and "Send UTF-8" in reply.text


def test_a_reply_can_hold_half_a_character():
    assert json.loads(Renderer().render({"answer": "é\ud800"})) == {"answer": "é\ud800"}
