"""`sightbench predict` and `board.fit`, on a board of dark and light pictures."""

import csv
import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import sightbench
from sightbench.cli.commands.predict import command
from sightbench.core.methods import judge
from sightbench.core.methods.fitted import Answered
from sightbench.core.methods.packages import packed
from sightbench.core.methods.stored_names import Stored, chosen, names_in
from sightbench.core.predict.answers import Prediction, _decoded
from sightbench.core.predict.drawings import drawn
from sightbench.core.predict.inputs import Picture
from sightbench.core.predict.outputs import WRITERS
from sightbench.core.tasks import TASKS
from sightbench.site.accounts.tokens import issue_token
from sightbench.site.boards.creation import create_board
from sightbench.site.boards.models import Board
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.methods.versions import add_version, code_version
from sightbench.site.runs.models import Run
from sightbench_judge.cores import USABLE, reserve_cores
from tests.access.world import finished_run
from tests.support.tiny import write_pictures

METHOD = """
import os

class Method:
    def __init__(self, light="light"):
        self.light = light

    def fit(self, examples):
        print("process", os.getpid(), "saw", len(examples))

    def classify(self, image):
        if image.shape[0] == 13:
            raise ValueError("unlucky")
        red = int(image[0, 0, 0])
        return {"dark": 255 - red, self.light: red}
"""
SAYING = "class Method:\n  def fit(self, examples): pass\n  def classify(self, image): return {!r}"


@pytest.fixture(autouse=True)
def tiny(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIGHTBENCH_SERVER", raising=False)
    Path("red.py").write_text(METHOD)
    dataset = import_dataset(write_pictures(tmp_path / "source"), "tiny", public=True).dataset
    create_board("tiny", dataset, "k-fold", settings={"folds": 3})


def picture(path, red, size=(40, 30), **options):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    Image.new("RGB", size, (red, 0, 0)).save(path, **options)


def predict(*words):
    return CliRunner().invoke(command, ["tiny", "red.py", *words], standalone_mode=False)


def test_files_folders_archives_and_videos_are_answered_in_order_and_drawn():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture("turned.jpg", 250, exif=exif)
    picture("photos/10.png", 200), picture("photos/9.PNG", 10), picture("photos/in/9.png", 255)
    for litter in ("notes.txt", "._9.PNG", "broken.jpg"):
        Path("photos", litter).write_text("text")
    shutil.make_archive("packed", "zip", "photos/in")
    film = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (32, 16))
    for red in (0, 0, 250, 250):
        film.write(np.full((16, 32, 3), (0, 0, red), np.uint8))
    film.release()
    done = predict("turned.jpg", "photos", "packed.zip", "clip.avi", "--json", "--draw=drawn")
    rows = json.loads(done.stdout)
    assert [(row["path"], row["answer"]) for row in rows] == [
        *(("turned.jpg", "light"), ("photos/9.PNG", "dark"), ("photos/10.png", "light")),
        *(("photos/broken.jpg", None), ("photos/in/9.png", "light"), ("packed.zip/9.png", "light")),
        *(("clip.avi", label) for label in ("dark", "dark", "light", "light")),
    ]
    assert (rows[0]["width"], rows[0]["height"]) == (30, 40)
    assert rows[2]["scores"] == {"light": 200, "dark": 55}
    assert [(row["frame"], row["time_s"]) for row in rows[-2:]] == [(2, 0.2), (3, 0.3)]
    assert done.return_value == 1 and "broken.jpg: It is not an image" in done.stderr
    assert len(list(Path("drawn").rglob("*.jpg"))) == 9
    assert Image.open("drawn/turned.jpg").size == (30, 40)
    assert Path("drawn/clip.avi/000003.jpg").exists() and Path("drawn/photos/10.png.jpg").exists()
    assert not Run.objects.exists()


def test_what_was_answered_before_a_failure_is_kept():
    picture("a.png", 255), picture("b.png", 0, (5, 13)), picture("c.png", 0)
    done = predict("a.png", "b.png", "c.png", "--format=csv", "--param=light==1+1")
    assert done.stdout.split() == ["path,label,confidence", "a.png,'=1+1,255.0"]
    assert done.return_value == 1 and "b.png: The method raised ValueError" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["empty"], "empty holds no image"),
        (["source", "--draw=source"], "source is not empty"),
        (["source", "--fold=ninth"], "no fold named 'ninth'"),
    ],
)
def test_bad_input_is_refused_before_any_fitting(words, cause):
    Path("empty").mkdir()
    Path("red.py").write_text("class Method: pass")
    refusal = predict(*words).exception
    assert isinstance(refusal, sightbench.Refusal) and cause in str(refusal)


@pytest.fixture
def uploads(people):
    """Two teams have a method named "net". Each version answers with its team and number."""
    for author, number in ((people.researcher, 1), (people.researcher, 2), (people.outsider, 1)):
        Path("net.py").write_text(SAYING.format(f"{author.team} {number}"))
        with packed(Path("net.py")) as package:
            version = add_version("net", code_version(package), author)
    finished_run(Board.objects.get(), version)
    picture("a.png", 0)


def answer_of(site, method):
    with site.board("tiny").fit(method) as recogniser:
        return recogniser.name, recogniser("a.png")


def test_an_upload_goes_by_its_name_and_runs_only_in_the_sandbox(uploads, monkeypatch):
    site = sightbench.connect()
    assert answer_of(site, "ours/net") == ("net", "ours 2")
    done = CliRunner().invoke(command, ["tiny", "ours/net@1", "a.png", "--json"])
    assert json.loads(done.stdout)[0]["answer"] == "ours 1"
    monkeypatch.setattr(judge, "why_uploads_cannot_run", lambda: "It has no sandbox.")
    for method, cause in (
        ("net", "They are ours/net and theirs/net"),
        ("ours/net@3", "no version 3"),
        ("nets", "no built-in method or file named 'nets'"),
        ("theirs/net", "Uploaded code cannot run here"),
    ):
        with pytest.raises(sightbench.Refusal, match=cause):
            answer_of(site, method)


@pytest.mark.slow
def test_another_site_gives_only_code_that_the_token_may_read(
    live_server, uploads, people, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    site = sightbench.connect(live_server.url, issue_token(people.teammate, "test")[1])
    assert answer_of(site, "ours/net@1") == ("net", "ours 1")
    with pytest.raises(sightbench.Refusal, match="open only to its team"):
        answer_of(site, "theirs/net")
    monkeypatch.setattr(judge, "why_uploads_cannot_run", lambda: "It has no sandbox.")
    with pytest.raises(sightbench.Refusal, match="Uploaded code cannot run here"):
        answer_of(site, "ours/net")


@given(st.lists(st.tuples(st.sampled_from([0, 10**6]), st.sampled_from([1, 700])), max_size=12))
def test_batches_keep_every_picture_in_order_however_many_threads_fill_them(files):
    pictures = [
        Picture(str(at), partial(np.empty, (side, side, 3), np.uint8), size)
        for at, (size, side) in enumerate(files)
    ]
    with reserve_cores(1, Path("cores"), pytest.fail) as cores, ThreadPoolExecutor() as pool:
        batches = list(iter(partial(_decoded, iter(pictures), cores, pool), []))
    assert [each.picture for batch in batches for each in batch] == pictures
    assert all(sum(len(each.image) > 1 for each in batch) < 3 + len(USABLE) for batch in batches)


_NAMES = st.text("ab/ .", min_size=1, max_size=4)


@given(st.none() | _NAMES, _NAMES, st.integers(1, 3))
def test_any_stored_method_can_be_named(team, name, version):
    named = f"{team}/{name}" if team else name
    stored = [Stored(1, "other", name, [1]), Stored(2, team, name, [1, 2, 3])]
    assert name in names_in(named) and names_in(f"{named}@{version}") == names_in(named)
    assert (chosen(named, stored), chosen(f"{named}@{version}", stored)) == ((2, 3), (2, version))


def test_a_recogniser_is_fitted_once_elsewhere_and_holds_no_core_meanwhile(settings):
    picture("a.png", 255)
    with sightbench.connect().board("tiny").fit("red.py", {"light": "pale"}, fold=-1) as recogniser:
        with reserve_cores(len(USABLE), settings.HOME / "cores", pytest.fail):
            assert recogniser.classes == ["dark", "light"]
        opened = Image.open("a.png")
        forms = ["a.png", Path("a.png").read_bytes(), opened, np.asarray(opened)[:, ::-1]]
        assert list(map(recogniser, forms)) == ["pale"] * 4
        greys = [np.full((4, 4), 255 * (each % 2), np.uint8) for each in range(12)]
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(recogniser, greys)) == ["dark", "pale"] * 6
        for bad, cause in ((np.zeros((4, 4, 3)), "float64"), ("b.png", "No such"), (3, "not int")):
            with pytest.raises(sightbench.Refusal, match=cause):
                recogniser(bad)
        assert [row["answer"] for row in recogniser.predict("a.png", "source/dark/0.png")] == [
            "pale",
            "dark",
        ]
    _, process, _, seen = recogniser.log.split()
    assert int(process) != os.getpid() and seen == "8" and not Path("/proc", process).exists()
    with pytest.raises(sightbench.Refusal, match="closed"):
        recogniser("a.png")


_LABELS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=5)
_PLACES = st.floats(-1e7, 1e7)
_BOXES = st.lists(st.tuples(_LABELS, st.tuples(*[_PLACES] * 4), st.floats(0, 1)), max_size=3)
_ANSWERS = {
    "classify": (_LABELS, lambda answer: 1),
    "detect": (_BOXES, len),
    "read": (st.lists(st.lists(st.none() | _LABELS)), lambda answer: sum(map(len, answer))),
    "keypoints": (st.lists(st.tuples(_PLACES, _PLACES), max_size=3), len),
}


@pytest.mark.parametrize("name", _ANSWERS)
def test_any_answer_is_written_and_drawn(name):
    task, (answers, count) = TASKS[name], _ANSWERS[name]

    @given(st.none() | answers)
    def check(answer):
        stored = task.checked(answer)
        predictions = [Prediction(Picture("a,b.png", None), None, Answered(stored, 1, 20, 10))] * 2
        text = {key: "".join(write(task, False, predictions)) for key, write in WRITERS.items()}
        lines = list(csv.DictReader(io.StringIO(text["csv"], newline="")))
        assert len(lines) == 2 * max(1, count(answer or ())) == text["table"].count("a,b.png")
        assert {line["path"] for line in lines} == {"a,b.png"}
        assert len(json.loads(text["json"])) == 2
        assert drawn(np.zeros((10, 20, 3), np.uint8), task.draw(20, 10, stored)).size == (20, 10)

    check()
