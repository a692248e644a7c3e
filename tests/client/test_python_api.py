"""The Python API, on the local home and on the same site through HTTP."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import sightbench
from sightbench.core.methods.starters import write_starter
from sightbench.core.pictures.pixels import decode, pixel_hash
from sightbench.site.accounts.tokens import issue_token
from sightbench.site.boards.creation import create_board
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.runs.models import Run, Submission
from sightbench.site.storage import blobs
from tests.support.rankings import made_up_board, made_up_samples
from tests.support.uploads import FIRST_LABEL, client_of, upload


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("SIGHTBENCH_SERVER", "SIGHTBENCH_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def connect(live_server, people):
    return lambda who: sightbench.connect(live_server.url, issue_token(who, "test")[1])


@pytest.fixture(params=["local", "remote"])
def api(request, connect, people):
    return sightbench.connect() if request.param == "local" else connect(people.researcher)


@pytest.fixture
def fetches(monkeypatch):
    """How many pictures each request was answered with."""
    from sightbench.site.api import bulk

    counts, respond = [], bulk.pictures_response
    monkeypatch.setattr(
        bulk, "pictures_response", lambda found: counts.append(len(found)) or respond(found)
    )
    return counts


@pytest.fixture
def starter(tmp_path):
    return write_starter(tmp_path / "mine.py", "classify")[0]


def test_importing_it_loads_nothing():
    script = "import sys; old = {*sys.modules}; import sightbench; print(*{*sys.modules} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names == {"sightbench"}
    assert [name for name in loaded if name.startswith("sightbench.")] == []
    assert all(getattr(sightbench, name).__name__ == name for name in sightbench.__all__)


def test_folds_hold_the_boards_truth_and_exact_pixels(api, board):
    split, folds = board.edition.split, api.board("tiles-a").folds
    assert [fold.name for fold in folds] == [fold.name for fold in split.folds]
    for theirs, ours in zip(split.folds, folds, strict=True):
        for samples, examples in (
            (split.trained(theirs), ours.train),
            (split.tested(theirs), ours.test),
        ):
            got = [(each.label, pixel_hash(each.image)) for each in examples]
            assert got == [(sample.label, sample.pixels) for sample in samples]
    assert [each.path for each in ours.test[-2:]] == [sample.path for sample in samples[-2:]]
    assert ours.test[0].image.flags.writeable


def test_a_local_evaluation_records_nothing_and_scores_as_a_run(connect, people, board, starter):
    local, remote = (
        sightbench.connect().board("tiles-a"),
        connect(people.researcher).board("tiles-a"),
    )
    rows = [each.evaluate(starter, {"size": 4}) for each in (local, remote)]
    assert not Run.objects.exists()
    ran = local.submit(starter, {"size": 4}, name="named", publish=True).wait()
    for key in ("score", "score_interval", "folds", "code_hash", "dataset_hash", "folds_hash"):
        assert rows[0][key] == rows[1][key] == ran[key]
    assert local.submit(starter).wait()["verdict"] == "ok"  # Private, and so not listed.
    assert local.leaderboard(entries="all") == remote.leaderboard(entries="all")
    assert [(row["method"], row["rank"]) for row in remote.leaderboard()] == [("named", 1)]
    assert (remote.dataset_hash, remote.folds_hash) == (ran["dataset_hash"], ran["folds_hash"])
    assert local.info == remote.info


def test_pictures_are_fetched_once_and_in_bulk(connect, people, board, starter, fetches, tmp_path):
    site = connect(people.researcher)
    fold = site.board("tiles-a").folds[0]
    assert [each.label for each in fold.train] and fetches == []
    images = [each.image for each in fold.train]
    assert fetches == [48]
    site.board("tiles-a").evaluate(starter)
    assert len([each.image for each in connect(people.researcher).dataset("tiles").samples]) == 72
    assert fetches == [48, 24]
    for file in (tmp_path / "cache/sightbench/pictures").glob("*/*"):
        file.write_bytes(file.read_bytes()[:100])
    assert np.array_equal(fold.train[0].image, images[0])


def test_a_photo_comes_upright_and_without_its_metadata(connect, people, tmp_path):
    (exif := Image.Exif()).update({0x0112: 6, 0x010E: "zqmarker"})
    pixels = np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8)
    (folder := tmp_path / "photos" / "a").mkdir(parents=True)
    Image.fromarray(pixels).save(folder / "turned.jpg", exif=exif)
    Image.fromarray(pixels).save(folder / "plain.jpg", comment="zqmarker")
    stored = import_dataset(folder.parent, "photos", pattern="{label}/*", public=True).samples
    for sample, example in zip(
        stored, connect(people.researcher).dataset("photos").samples, strict=True
    ):
        assert b"zqmarker" in (original := blobs.read(sample.file))
        assert np.array_equal(example.image, decode(original))
    cached = [file.read_bytes() for file in (tmp_path / "cache/sightbench/pictures").glob("*/*")]
    assert len(cached) == 2 and not any(b"zqmarker" in each for each in cached)


def test_secrets_stay_secret(connect, people, board, dataset, starter, tile_photos):
    hidden = create_board("hidden", dataset, "regime-a", settings={"test": 1}, hidden=True)
    import_dataset(tile_photos, "private", pattern="{technician}/{label}/*")
    site = connect(people.researcher)
    for name in ("hidden", "tiles-a"):  # The open one shares its pictures.
        assert site.board(name).leaderboard() == []
        with pytest.raises(sightbench.Refusal, match="are hidden"):
            site.board(name).evaluate(starter)
    with pytest.raises(sightbench.Refusal, match="no dataset named 'private'"):
        site.dataset("private")
    split = hidden.edition.split
    tested = {sample.pixels for fold in split.folds for sample in split.tested(fold)}
    seen = {pixel_hash(each.image) for each in site.dataset("tiles").samples}
    assert seen and seen.isdisjoint(tested)
    path, asked = "/api/datasets/tiles/versions/1/pictures/", {"pixels": [*seen, min(tested)]}
    assert client_of(people.researcher).post(path, asked).status_code == 400
    assert pixel_hash(connect(people.maintainer).board("hidden").folds[0].test[0].image) in tested


def test_the_usual_token_goes_only_to_the_usual_server(live_server, people, board, monkeypatch):
    monkeypatch.setenv("SIGHTBENCH_TOKEN", issue_token(people.researcher, "test")[1])
    monkeypatch.setenv("SIGHTBENCH_SERVER", "https://sightbench.invalid")
    example = sightbench.connect(live_server.url).board("tiles-a").folds[0].train[0]
    with pytest.raises(sightbench.Refusal, match="takes a token"):
        example.image  # noqa: B018
    monkeypatch.setenv("SIGHTBENCH_SERVER", f"{live_server.url}/")
    assert sightbench.connect().board("tiles-a").folds[0].train[0].image.ndim == 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda api: api.board("tiles-b"), "no board named 'tiles-b'"),
        (lambda api: api.board(".."), "no board named '..'"),
        (lambda api: api.dataset("tiles", version=7), "version 7"),
        (lambda api: api.board("tiles-a").leaderboard(sort="name"), "sort"),
        (lambda api: api.board("tiles-a").leaderboard(edition=3), "edition 3"),
        (lambda api: api.board("tiles-a").evaluate("absent.py"), "absent.py"),
        (lambda api: api.board("tiles-a").submit("absent.py"), "absent.py"),
        (lambda api: api.board("tiles-a").evaluate(dict), "in a .py file"),
        (lambda api: api.board("tiles-a").evaluate("tactode"), "does not serve"),
    ],
)
def test_bad_input_is_refused_with_its_cause(connect, people, board, call, cause):
    for api in (sightbench.connect(), connect(people.researcher)):
        with pytest.raises(sightbench.Refusal, match=cause):
            call(api)


def test_a_method_is_renamed_and_deleted(api, people):
    upload(people.researcher, made_up_board("plain", made_up_samples(20)), name="method")
    Submission.objects.update(state="done", verdict="error")
    api.rename_method("method", "better")
    for name, cause in (("method", "no uploaded method named"), ("better@1", "is one version")):
        with pytest.raises(sightbench.Refusal, match=cause):
            api.delete_method(name)
    api.delete_method(f"{people.researcher.team}/better")
    assert not Submission.objects.exists()


def test_a_failing_method_warns_and_has_no_score(board, tmp_path):
    (tmp_path / "frail.py").write_text(FIRST_LABEL.replace("return self.label", "return 1 / 0"))
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        row = sightbench.connect().board("tiles-a").evaluate(tmp_path / "frail.py")
    assert (row["verdict"], row["score"]) == ("error", None)
    assert "Traceback" in row["log"]


def test_commands_leave_the_home_only_when_told(site, live_server, board):
    site.environment["SIGHTBENCH_SERVER"] = live_server.url
    assert site.json("board", "list") == []
    assert site.json("board", "list", "--server", live_server.url)[0]["name"] == "tiles-a"
    assert site.json("board", "show", "tiles-a", "--server", live_server.url) == []
    assert site.run("--version").stdout.startswith("sightbench 0.")
