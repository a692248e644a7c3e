"""Every count on the analysis pages opens exactly that many pictures, or objects."""

import html
import re
from itertools import count
from random import Random
from urllib.parse import urljoin

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sightbench.core.samples import Object
from sightbench.core.tasks.detect import drawing
from sightbench.site.boards.creation import create_board
from sightbench.site.leaderboards import matrix, objects
from tests.support.rankings import enter_answers, made_up_board, made_up_samples

COUNT = re.compile(r'<a href="(/runs/\d+/images/[^"]*)"[^>]*>(\d+)(?: images?)?</a>')
OBJECTS = re.compile(r'<a href="(/runs/\d+/scenes/\?[^"]*)"[^>]*>(\d+)</a>')
NUMBERS = count()


def opened(client, address):
    """The pictures on all its pages."""
    page = client.get(address).text
    following = re.search(r'<a [^>]*href="([^"]*)"[^>]*>Next', page)
    rest = opened(client, urljoin(address, html.unescape(following[1]))) if following else []
    return re.findall(r"<figure.*?</figure>", page, re.S) + rest


def check_counts(client, *addresses):
    found = {each for at in addresses for each in COUNT.findall(client.get(at).text)}
    for link, shown in sorted(found):
        assert len(opened(client, html.unescape(link))) == int(shown), link
    return [link for link, _ in found]


def pages_of(first, second):
    return f"/runs/{first.pk}/slices/?by=device", f"/compare/?run={first.pk}&run={second.pk}"


@pytest.mark.slow
@settings(max_examples=5, suppress_health_check=list(HealthCheck))
@example(classes=9, unknown=2, protocol="k-fold", right=0.2, seed=0)
@given(
    classes=st.integers(3, 9),
    unknown=st.integers(0, 2),
    protocol=st.sampled_from(["k-fold", "episodes"]),
    right=st.floats(0, 0.9),
    seed=st.integers(0, 1000),
)
def test_every_count_opens_that_many_pictures(
    db, client, monkeypatch, classes, unknown, protocol, right, seed
):
    monkeypatch.setattr(matrix, "_MOST_CLASSES", 4)
    monkeypatch.setattr(matrix, "_MOST_ANSWERS", 5)
    own = {"folds": 2} if protocol == "k-fold" else {"ways": 2, "test": 3, "episodes": 4}
    samples, random = made_up_samples(6 * (classes + 1), classes + 1, device=3), Random(seed)
    name, chosen = f"b{next(NUMBERS)}", {"unknown": unknown, **own}
    board = made_up_board(name, samples, protocol, settings=chosen)
    answers = [None, None, "", "a & b=#", *sorted({each.label for each in samples})]

    def answer(sample):
        return sample.label if random.random() < right else random.choice(answers)

    first, second = (enter_answers(board, each, answer) for each in "ab")
    errors = f"/runs/{first.pk}/errors/"
    assert check_counts(client, errors, f"{errors}?around=class-1", *pages_of(first, second))


@settings(max_examples=2, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 1000))
def test_every_count_of_objects_opens_that_many_boxes(db, client, monkeypatch, seed):
    monkeypatch.setattr(objects, "_MOST_CLASSES", 3)
    monkeypatch.setattr(drawing, "MOST_UNMATCHED", 1)
    random, labels = Random(seed), ["a & b=#", "b", "c", "d"]
    boxes = [(0, 0, 3, 3), (4, 4, 8, 8)]
    samples = [
        replace(each, label=None, objects=tuple(Object(random.choice(labels), b) for b in boxes))
        for each in made_up_samples(14)
    ]
    name, chosen = f"b{next(NUMBERS)}", {"folds": 2, "unknown": 1}
    board = made_up_board(name, samples, "k-fold", task="detect", settings=chosen)

    def answer(sample):
        return [(random.choice([*labels, "x"]), random.choice(boxes), 0.5) for _ in range(3)]

    page = client.get(enter_answers(board, "a", answer).get_absolute_url()).text
    table = re.search(r'<table class="matrix">.*?</table>', page, re.S)[0]
    assert not re.search(r"<td[^>]*>\d+</td>", table)
    assert all(f"{each}=1" in table for each in ("missed", "spurious", "others"))
    for link, shown in OBJECTS.findall(table):
        figures = opened(client, html.unescape(link))
        drawn = [len(re.findall('<g class="(?:right|wrong|missing|extra)"', f)) for f in figures]
        assert sum(drawn) == int(shown) and all(drawn), link
    listed = client.get(f"/api{html.unescape(link)}").json()["results"]
    assert [len(each["overlay"]["boxes"]) for each in listed] == drawn


def test_the_other_answers_and_a_held_out_class_open_their_own_pictures(db, client, monkeypatch):
    monkeypatch.setattr(matrix, "_MOST_ANSWERS", 3)
    chosen = {"folds": 2, "unknown": 1}
    board = made_up_board("open", made_up_samples(18, 3), "k-fold", settings=chosen)
    answers = iter([None, "stranger", "class-0", None, "class-1"] * 4)
    run = enter_answers(board, "a", lambda sample: next(answers))
    links = " ".join(check_counts(client, f"/runs/{run.pk}/errors/"))
    assert "others=1" in links and f"={board.edition.split.unknown[0]}&amp;unanswered" in links


def test_the_class_with_the_most_errors_shows_though_no_two_of_them_are_alike(db, client):
    board = made_up_board("many", made_up_samples(120, 30))

    def answer(sample):
        is_wrong = int(sample.path.removesuffix(".png")) < 60
        return sample.path if sample.label == "class-29" else "x" if is_wrong else sample.label

    page = client.get(f"/runs/{enter_answers(board, 'a', answer).pk}/errors/").text
    assert '<th scope="row"><a href="?around=class-29">' in page and "6 more, with as" in page


def test_a_slice_opens_its_own_failing_pictures(plain, client):
    run = enter_answers(plain, "a", lambda sample: sample.label * (len(sample.path) > 5) or None)
    [link] = check_counts(client, f"/runs/{run.pk}/slices/?by=device")
    assert link.endswith("by=device&amp;value=device-0")
    assert link in client.get("/boards/plain/slices/").text
    failing = client.get(f"/api{html.unescape(link)}").json()["results"]
    assert sorted(each["path"] for each in failing) == [f"{n}.png" for n in range(10)]


def test_a_comparison_of_scenes_draws_both_answers_and_counts_its_pictures(scenes, client):
    board = create_board("found", scenes, "k-fold", task="detect", settings={"folds": 2})
    good = enter_answers(board, "good", lambda s: [(o.label, o.box, 1.0) for o in s.objects])
    blind = enter_answers(board, "blind", lambda sample: [])
    [link] = check_counts(client, compare := f"/compare/?run={good.pk}&run={blind.pk}")
    for figure in opened(client, compare) + opened(client, link):
        assert '<g class="right">' in figure and '<g class="missing">' in figure
        assert "<b>blind</b>: 0 of" in figure
    assert check_counts(client, f"/runs/{blind.pk}/slices/")
