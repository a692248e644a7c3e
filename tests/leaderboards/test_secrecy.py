from datetime import timedelta

import pytest
from django.utils import timezone

from sightbench.site.boards.creation import create_board
from sightbench.site.boards.models import Phase
from sightbench.site.leaderboards.ranking import Selection
from sightbench.site.leaderboards.rows import row_of, scores_of
from sightbench.site.leaderboards.snapshots import freeze
from sightbench.site.runs.models import Run
from sightbench.site.runs.results import set_published
from tests.access.rows.leaderboards import OF_BOARD, OF_BOARD_IMAGES, OF_RUN_IMAGES, OF_SNAPSHOT
from tests.support.rankings import enter, made_up_board, made_up_samples


@pytest.fixture
def contest(db):
    closes_at = timezone.now() + timedelta(days=1)
    samples = made_up_samples(200, device=2)
    return made_up_board("contest", samples, hidden=True, private_share=0.5, closes_at=closes_at)


def close(board):
    """As the passing of time would: nothing is run."""
    Phase.objects.filter(board=board).update(closes_at=timezone.now())


def everything_about(board, runs):
    key = freeze(board.edition, Selection()).key
    pair = "&".join(f"run={run.pk}" for run in runs)
    return [
        *("/", "/search/?q=e", f"/compare/?{pair}", f"/api/compare/?{pair}"),
        *(path.format(board) for path in (*OF_BOARD, *OF_BOARD_IMAGES)),
        *(f"/api/boards/{board}/leaderboard/export/?format={f}" for f in ("json", "latex")),
        *(path.format(key) for path in OF_SNAPSHOT),
        *(path.format(runs[0].pk) for path in (*OF_RUN_IMAGES, "/runs/{}/", "/api/runs/{}/")),
    ]


@pytest.mark.parametrize("through", ["the board", "an open board on the same images"])
def test_nothing_tells_a_researcher_of_hidden_images(contest, client, people, through):
    board = contest if through == "the board" else create_board("open", contest.dataset, "roles")
    runs = [
        enter(board, "one", lambda at, n=n: at % n, wrong="smuggled", team="ours") for n in (2, 3)
    ]
    secrets = ("class-", "device-0", "device-1", "smuggled", "/pictures/", ".png")

    def leaks(person):
        client.force_login(person)
        texts = {path: client.get(path).text for path in everything_about(board, runs)}
        return {(path, each) for path, text in texts.items() for each in secrets if each in text}

    assert leaks(people.researcher) == leaks(people.rival) == set()
    for_maintainers = leaks(people.maintainer)
    assert {each for _, each in for_maintainers} == set(secrets)
    assert not [path for path, _ in for_maintainers if "snapshots" in path or "export" in path]


def test_private_answers_change_nothing_that_shows_before_closing(contest, client, people, rows):
    private = set(contest.edition.split.private)
    runs = [
        enter(contest, name, lambda at, good=good: at % 5 if at not in private else good)
        for name, good in (("bad-in-private", False), ("good-in-private", True))
    ]
    client.force_login(people.maintainer)
    own = ("method", "label", "run", "command")
    first, second = ({k: v for k, v in row.items() if k not in own} for row in rows(contest))
    assert first == second and first["tested"] == 200 - len(private)
    for end in ("slices", "classes", "confusions", "images"):
        assert (
            len({client.get(f"/api/runs/{run.pk}/{end}/?page_size=999").text for run in runs}) == 1
        )
    assert "the same score" in client.get("/compare/", {"run": [run.pk for run in runs]}).text
    assert len({each["score"] for each in scores_of(runs).values()}) == 1

    close(contest)
    assert [(row["method"], row["accuracy"], row["tested"]) for row in rows(contest)] == [
        ("good-in-private", 1, len(private)),
        ("bad-in-private", 0, len(private)),
    ]
    assert row_of(Run.objects.get(pk=runs[0].pk))["rank"] == 2
    assert "This is the final ranking" in client.get("/boards/contest/").text


def test_a_team_cannot_choose_its_final_entry_by_its_private_score(contest, rows):
    private = set(contest.edition.split.private)
    chosen = enter(contest, "chosen", lambda at: at not in private, team="t")
    enter(contest, "lucky", lambda at: at in private, team="t")
    close(contest)
    assert [(row["method"], row["accuracy"]) for row in rows(contest)] == [("chosen", 0)]
    set_published(Run.objects.get(pk=chosen.pk), False)
    assert rows(contest) == []


def test_a_board_says_whether_its_labels_are_public(contest, plain, client):
    made_up_board("apart", made_up_samples(10, prefix="apart"))
    assert "The test labels are public" in client.get("/boards/apart/").text
    assert "labels are withheld" in client.get("/boards/plain/").text
    page = client.get("/boards/contest/").text
    assert "labels are hidden" in page and ">hidden images" in page


def test_search_finds_only_what_is_published_and_public(plain, contest, client, people):
    enter(plain, "shown-net", bool, team="Lovelace lab")
    enter(plain, "withdrawn-net", bool, published=False)
    enter(contest, "private-net", bool)
    contest.dataset.public = False
    contest.dataset.save()

    def found(words):
        return [hit["title"] for hit in client.get("/api/search/", {"q": words}).json()["results"]]

    assert found("N-NET") == found("lovelace plain") == ["shown-net"]
    assert (found("contest"), found("s%t"), found(" ")) == ([], [], [])
    assert "hsg-knn" in found("HSG knn")
    assert "contest" not in client.get("/").text.replace('href="/contests/"', "")
    client.force_login(people.maintainer)
    assert found("contest") == ["contest", "contest", "private-net"]
