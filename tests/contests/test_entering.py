import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.models import AnonymousUser
from hypothesis import given, settings
from hypothesis import strategies as st

from sightbench.core.contest_files import as_toml, definition_of, read_definition, read_roster
from sightbench.core.errors import Refusal
from sightbench.site.accounts.roles import OPERATOR
from sightbench.site.accounts.teams import join_team, leave_team
from sightbench.site.boards.creation import create_board
from sightbench.site.boards.models import Board
from sightbench.site.boards.rules import edit_board
from sightbench.site.contests import entrants
from sightbench.site.contests.definitions import definition_in, edit_contest
from sightbench.site.contests.models import Contest
from sightbench.site.datasets.secrecy import withheld_pixels, withholdings_for
from sightbench.site.operations.deletions import delete_board, delete_contest
from sightbench.site.pages.templatetags.common import markdown
from sightbench.site.runs.models import Run
from tests.support.contests import contest_of, day, entrant, pass_days, phase, refusal, send
from tests.support.uploads import client_of

TEXT = st.text(st.characters(codec="utf-8", max_codepoint=0x2FF, exclude_characters="\0\r"))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(TEXT, TEXT)
def test_an_exported_file_reads_back_as_the_same_contest(tmp_path_factory, rules, text):
    pages = [{"title": "Data", "text": text}]
    phases = [phase("a", "x", total_quota=3), phase("b", "y", 2, 3, rerun_only=True)]
    definition = definition_of({"title": "Cup", "rules": rules, "pages": pages, "phases": phases})
    (file := tmp_path_factory.mktemp("toml") / "c.toml").write_text(as_toml(definition), "utf-8")
    assert read_definition(file, file.name) == definition


@pytest.mark.parametrize(
    ("written", "typed", "advice"),
    [
        ("2099-03-01T23:59:00Z", "2099-03-01T23:59", "line 17.*with its seconds"),
        ("2099-03-01T23:59:00Z", '"2099-03-01 23:59"', r"phases\[0\].closes_at.*with its seconds"),
        ("2099-03-01T23:59:00Z", "2099-03-01", "with its seconds"),
        ('"roster"', '"Roster"', "Choose from: approval, invitation, open, roster"),
        ('"picked"', '"pick"', "Choose from: best, last, picked"),
        ("true", "True", r"line 11, column 12\)\.$"),
    ],
)
def test_a_mistyped_file_is_told_what_to_write(tmp_path, written, typed, advice):
    example = (Path(__file__).parents[2] / "examples/contest.toml").read_text("utf-8")
    (file := tmp_path / "c.toml").write_text(example.replace(written, typed), "utf-8")
    with pytest.raises(Refusal, match=advice):
        read_definition(file, file.name)


@pytest.mark.parametrize(
    ("phases", "cause"),
    [
        ([phase("a", "sealed", 1, -1)], "must open before it closes"),
        ([phase("a", "sealed", -2, -1)], "has passed already"),
        ([phase("a", "sealed"), phase("b", "sealed", 0, 2)], "opens before a has closed"),
        ([phase("a", "sealed", rerun=True)], "nothing to rerun"),
        ([phase("a", "nowhere")], "nowhere"),
        ([phase("a", "sealed", quota=3)], "unknown field `quota`"),
    ],
)
def test_a_bad_contest_is_refused_with_its_cause(sealed, phases, cause):
    with pytest.raises(Refusal, match=cause):
        contest_of(*phases)
    assert not Contest.objects.exists()


def test_markdown_carries_no_script():
    html = markdown('# A\n<script>x</script> [b](javascript:x) ![c](x"onerror=x) **d**')
    assert "<h2>A</h2>" in html
    assert "<strong>d</strong>" in html
    assert not any(each in html for each in ("<script", 'href="javascript', '"onerror'))


def test_only_admitted_entrants_who_accept_the_present_rules_submit(sealed, people):
    contest = contest_of(phase("dev", sealed), admission="approval")
    assert "Enter it first" in refusal(people.outsider, sealed)
    assert "cannot compete" in refusal(people.maintainer, sealed)
    ada = entrant(contest, "ada")
    assert "yet to admit" in refusal(ada, sealed)
    entrants.decide(contest, OPERATOR, "ada", admit=True)
    send(ada, sealed, "first")
    old, definition = contest.rules_hash, definition_in(contest)
    definition.rules = "Other rules."
    edit_contest(contest, definition, OPERATOR)
    assert "have changed" in refusal(ada, sealed)
    with pytest.raises(Refusal, match="since you read them"):
        entrants.enter(contest, ada, old)
    entrants.enter(contest, ada, contest.rules_hash)
    send(ada, sealed, "second")


def test_a_renewed_link_lets_no_one_in(sealed, people):
    contest = contest_of(phase("dev", sealed), admission="invitation")
    old = contest.invitation
    entrants.renew_link(contest, OPERATOR)
    with pytest.raises(Refusal, match="by invitation"):
        entrants.enter(contest, people.outsider, contest.rules_hash, old)
    assert entrants.enter(contest, people.outsider, contest.rules_hash, contest.invitation).pk


def test_a_roster_admits_those_it_can_be_sure_of(sealed, people, tmp_path):
    rows = [
        ["Class of spring"],
        ["First name", "Last name", "E-Mail", "Username"],
        ["Zoë", "A", "Researcher@example.org", ""],
        ["B", "B", "teammate@example.org", ""],
        ["C", "C", "", "outsider"],
    ]
    (tmp_path / "a.csv").write_text("\r\n".join(map(";".join, rows)), "utf-16")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    listed = read_roster(tmp_path / "a.csv", "a.csv")
    assert listed == read_roster(tmp_path / "a.xlsx", "a.xlsx")
    assert listed[0] == ("researcher@example.org", "Zoë A")
    contest = contest_of(phase("dev", sealed), admission="roster")
    entrants.set_roster(contest, OPERATOR, listed)
    EmailAddress.objects.create(user=people.researcher, email=listed[0].key, verified=True)
    users = people.researcher, people.teammate, people.outsider
    states = [entrants.enter(contest, user, contest.rules_hash).state for user in users]
    assert states == ["admitted", "waiting", "waiting"]
    with pytest.raises(Refusal, match="on the roster"):
        entrants.enter(contest, people.rival, contest.rules_hash)


def test_a_person_stays_with_the_team_that_has_submitted(sealed, people):
    contest = contest_of(phase("dev", sealed), team_size=2)
    ada, bo, cy = (entrant(contest, name) for name in ("ada", "bo", "cy"))
    entrants.enter(contest, people.researcher, contest.rules_hash)
    assert "not so teammate" in refusal(people.researcher, sealed)
    send(ada, sealed, "first")
    with pytest.raises(Refusal, match="Only its entrants"):
        join_team(people.outsider, ada.team.invitation)
    join_team(bo, ada.team.invitation)
    with pytest.raises(Refusal, match="all the 2 members"):
        join_team(cy, ada.team.invitation)
    with pytest.raises(Refusal, match="stays until it ends"):
        leave_team(bo)
    pass_days(contest, 2)
    leave_team(bo)
    assert contest.entrants.get(user=bo).team == ada.team


def test_boards_show_to_entrants_alone_and_only_once_their_phase_opens(sealed, dataset, people):
    later = create_board("later", dataset, "regime-a", hidden=True)
    contest = contest_of(phase("dev", sealed), phase("end", later, 2, 3), entrants_only=True)
    run = send(ada := entrant(contest, "ada"), sealed, "secret-method")
    assert [*Board.objects.visible_to(ada)] == [sealed]
    assert run in Run.objects.visible_to(entrant(contest, "bo"))
    assert not Run.objects.visible_to(people.outsider).exists()
    for path in (
        "/",
        "/search/?q=se",
        "/search/?q=cup",
        "/methods/",
        "/datasets/tiles/",
        "/api/boards/",
        "/contests/",
    ):
        text = client_of(people.outsider).get(path).text
        assert not any(each in text for each in ("/sealed", '"sealed"', "secret-method", "The cup"))
    assert "The cup" in client_of(ada).get("/search/?q=cup").text
    pass_days(contest, 2.5)
    assert later in Board.objects.visible_to(ada)


def test_the_kit_has_the_training_images_and_no_test_image(dataset):
    board = create_board("parts", dataset, "regime-b", settings={"test": 1}, hidden=True)
    ada = entrant(contest_of(phase("dev", board)), "ada")
    reply = client_of(ada).get("/api/contests/cup/kit/")
    kit = zipfile.ZipFile(io.BytesIO(b"".join(reply.streaming_content)))
    split, hidden = board.edition.split, withheld_pixels(withholdings_for(AnonymousUser(), dataset))
    trained = {each.pixels for fold in split.folds for each in split.trained(fold)} - hidden
    pictures = [name for name in kit.namelist() if name.endswith((".png", ".jpg"))]
    assert len(pictures) == len(trained) > 0
    assert b"def classify" in kit.read("parts/method.py")
    texts = b"".join(kit.read(name) for name in kit.namelist() if name not in pictures).decode()
    for sample in (each for fold in split.folds for each in split.tested(fold)):
        assert sample.path not in texts
        assert sample.pixels not in texts


def test_a_contest_holds_its_board_until_it_is_deleted(sealed, people):
    contest = contest_of(phase("dev", sealed))
    run = send(entrant(contest, "ada"), sealed, "first")
    for refused in (
        lambda: edit_board(sealed, closes_at=day(-1)),
        lambda: delete_board(sealed, "sealed"),
        lambda: contest_of(phase("dev", sealed), name="other"),
    ):
        with pytest.raises(Refusal, match="contest"):
            refused()
    delete_contest(contest, "cup")
    assert Run.objects.get() == run
    send(people.outsider, sealed, "second")


def test_the_form_saves_what_it_shows_and_notices_another_tab(sealed, people):
    pages = [{"title": "Data", "text": "One.\n\nTwo."}]
    contest, client = contest_of(phase("dev", sealed), pages=pages), client_of(people.maintainer)
    before, shown = definition_in(contest), client.get("/contests/cup/edit/").context
    forms, sent = shown["forms"], {"revision": shown["revision"]}
    for form in (forms.settings, *forms.phases, *forms.pages):
        sent |= {each.html_name: each.value() for each in form if each.value()}
    for each in (forms.phases, forms.pages):
        sent |= {field.html_name: field.value() for field in each.management_form}
    assert client.post("/contests/cup/edit/", sent | {"title": "New"}).status_code == 302
    before.title = "New"
    assert definition_in(Contest.objects.get()) == before
    assert "Someone changed" in client.post("/contests/cup/edit/", sent).text
    assert Contest.objects.get().title == "New"
