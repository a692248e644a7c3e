import json
import re
from html import unescape

import pytest
from click.testing import CliRunner

from sightbench.cli import servers
from sightbench.cli.commands.method import delete, rename
from sightbench.core.methods import presets
from sightbench.site.boards.models import Board
from sightbench.site.methods.models import Method
from sightbench.site.runs.models import Submission
from tests.support.rankings import enter, made_up_board, made_up_samples
from tests.support.uploads import client_of, upload, uploaded

PARAMS = {"k": 3, "word": "3", "sizes": [1, 2]}


@pytest.fixture
def plain(db):
    return made_up_board("plain", made_up_samples(20))


@pytest.fixture
def failed(plain, people):
    fields = {"name": "first-try", "params": json.dumps(PARAMS), "publish": True}
    upload(people.researcher, plain, extra_data=True, **fields)
    Submission.objects.update(state="done", verdict="error", message="It broke.")
    return Submission.objects.get()


def test_submit_again_makes_the_next_version_of_the_same_method(failed, people):
    client = client_of(people.researcher)
    link = re.search(r'href="([^"]*)">Submit again', client.get(failed.get_absolute_url()).text)[1]
    shown = {each.name: each.value() or "" for each in client.get(link).context["form"]}
    client.post(link, shown | {"file": uploaded("method.py", "class Method: ...")})
    again = Submission.objects.exclude(pk=failed.pk).get()
    assert (str(again.version), again.params, again.publishes) == ("first-try v2", PARAMS, True)
    assert again.version.manifest.declaration.extra_data
    assert "first-try" not in client_of(people.outsider).get(link).text


def test_a_failed_check_shows_on_its_method_which_can_be_deleted(failed, people):
    client, page = client_of(people.teammate), failed.version.method.get_absolute_url()
    assert "It broke." in client.get(page).text
    assert "is deleted" in client.post(page, {"name": "-", "delete": ""}, follow=True).text
    assert not Method.objects.exists() and not Submission.objects.exists()


def test_a_method_is_renamed_only_while_no_result_is_published(failed, plain, people):
    team, client = people.researcher.team, client_of(people.researcher)
    run = enter(plain, "method", lambda at: True, team=team.name, published=False)
    page = run.version.method.get_absolute_url()
    assert "already" in client.post(page, {"name": "first-try"}).text
    assert "cannot be deleted" in client.delete(f"/api{page}").text
    assert "now called better" in client.post(page, {"name": "better"}, follow=True).text
    client.post(f"/runs/{run.pk}/publish/")
    assert ">better<" in client.get("/").text.replace(" <small", "<")
    refused = client.patch(f"/api{page}", {"name": "best"}, content_type="application/json")
    assert (refused.status_code, Method.objects.filter(name="best").count()) == (400, 0)


def test_the_commands_rename_and_delete_and_deleting_asks(failed, monkeypatch):
    monkeypatch.setattr(servers, "open_site", lambda: None)
    run = CliRunner().invoke
    assert run(rename.command, ["first-try", "second"]).output.endswith("now called second.\n")
    assert "confirm with --yes" in str(run(delete.command, ["second"]).exception)
    assert run(delete.command, ["second", "--yes"]).exit_code == 0
    assert not Method.objects.exists()


def test_only_baselines_that_can_run_are_offered(plain, people, monkeypatch):
    def offered():
        page = client_of(people.maintainer).get("/boards/plain/baselines/").text
        return set(map(unescape, re.findall(r'<option value="([^"]+)"', page)))

    monkeypatch.setattr(presets, "find_spec", lambda name: True)
    assert {"hog-svm", "dinov2"} <= offered()
    Board.objects.update(no_pretrained=True)
    assert {"hog-svm", "dinov2"} & offered() == {"hog-svm"}
    Board.objects.update(no_pretrained=False)
    monkeypatch.setattr(presets, "find_spec", lambda name: None)
    assert {"hog-svm", "dinov2"} & offered() == {"hog-svm"}
