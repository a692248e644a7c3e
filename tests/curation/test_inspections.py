import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from sightbench.core.samples import Object
from sightbench.site.boards.creation import create_board
from sightbench.site.datasets.drafts import draft_gallery
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.datasets.models import Dataset, Inspection
from sightbench.site.datasets.secrecy import withhold
from sightbench.site.datasets.versions import create_version
from sightbench.site.jobs.attempts import work_once

HEALTH = "/api/datasets/d/health/"


def drawn(shape, seed):
    random = np.random.default_rng(seed)
    picture = random.integers(190, 210, (64, 64, 3), np.uint8)
    x, y = random.integers(28, 37, 2).tolist()
    if shape == "disc":
        return cv2.circle(picture, (x, y), 18, (200, 30, 30), -1)
    return cv2.rectangle(picture, (x - 20, y - 9), (x + 20, y + 9), (30, 30, 200), -1)


def write(folder, pictures):
    for path, picture in pictures.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / path)
    return folder


@pytest.fixture
def shapes(tmp_path):
    pictures = {f"disc/{n}.png": drawn("disc", n) for n in range(15)}
    pictures |= {f"bar/{n}.png": drawn("bar", 20 + n) for n in range(15)}
    return write(tmp_path / "shapes", pictures | {"bar/wrong.png": drawn("disc", 99)})


def test_a_wrong_label_is_ranked_first_and_mended_by_one_click(shapes, maintainer, work):
    dataset = import_dataset(shapes, "d").dataset
    create_board("b", dataset, "k-fold")
    work()
    assert not Inspection.objects.exists()
    maintainer.get(HEALTH)
    while work_once("imports"):
        pass
    early = maintainer.get(HEALTH).json()
    assert (early["inspection"]["state"], early["suspect_labels"]) == ("queued", None)
    work()
    (suspect,) = maintainer.get(HEALTH).json()["suspect_labels"]
    assert (suspect["path"], suspect["label"], suspect["likelier"]) == (
        "bar/wrong.png",
        "bar",
        "disc",
    )
    assert [each["label"] for each in suspect["nearest"]] == ["disc"] * 4

    def click(number):
        return maintainer.post(
            "/datasets/d/health/?show=suspects", {"suspect": number}, follow=True
        )

    assert "Now disc." in click(1).text
    assert "relabelled as disc since" in click(1).text
    assert "no such suspect" in click(2).text
    assert draft_gallery(dataset).by_path["bar/wrong.png"].label == "disc"


def test_a_wrong_box_is_found_by_its_crop(tmp_path, maintainer, work):
    pairs = {f"x/{n}.png": np.hstack([drawn("disc", n), drawn("bar", n)]) for n in range(12)}
    version = import_dataset(write(tmp_path, pairs), "d")
    crowd, disc = Object("disc", (0, 0, 9, 9), True), Object("disc", (0, 0, 64, 64))
    bar = Object("bar", (64.5, 0, 130, 64))
    samples = [replace(each, label=None, objects=(crowd, disc, bar)) for each in version.samples]
    samples[5] = replace(samples[5], objects=(crowd, disc, replace(bar, label="disc")))
    create_version(version.dataset, samples)
    maintainer.get(HEALTH)
    work()
    (suspect,) = maintainer.get(HEALTH).json()["suspect_labels"]
    assert (suspect["path"], suspect["box"]) == (samples[5].path, [64.5, 0, 130, 64])
    crop = f"/datasets/d/v2/{samples[5].pixels}/64-0-128-64.jpg"
    assert crop in maintainer.get("/datasets/d/health/?show=suspects").text
    assert maintainer.get(crop).status_code == 200
    assert maintainer.get(crop.replace("-128-", "-129-")).status_code == 404
    maintainer.post("/datasets/d/health/", {"suspect": 1})
    assert draft_gallery(version.dataset).by_path[samples[5].path].objects == (crowd, disc, bar)


def test_outliers_and_spoilt_pictures_are_listed(shapes, maintainer, work):
    spoilt = {
        "blurred": cv2.GaussianBlur(drawn("bar", 50), (0, 0), 3),
        "blank": np.full((64, 64, 3), 255, np.uint8),
        "dark": drawn("bar", 51) // 8,
        "odd": np.tile(np.uint8([[0, 255, 0]] * 4 + [[0, 0, 0]] * 4), (64, 8, 1)),
    }
    import_dataset(write(shapes, {f"bar/{k}.png": v for k, v in spoilt.items()}), "d")
    maintainer.get(HEALTH)
    work()
    report = maintainer.get(HEALTH).json()
    for key in ("blurred", "blank", "dark"):
        assert report[key] == [f"bar/{key}.png"]
        assert f"bar/{key}.png" in maintainer.get(f"/datasets/d/health/?show={key}").text
    outliers = {each["path"] for each in report["outliers"]}
    assert {"bar/odd.png"} <= outliers <= {f"bar/{key}.png" for key in spoilt}
    assert "bar/odd.png" in maintainer.get("/datasets/d/health/?show=outliers").text


def test_similar_pictures_are_as_if_the_withheld_ones_did_not_exist(shapes, client, work):
    def similar(name, path="disc/0.png"):
        return client.get(f"/api/datasets/{name}/similar/", {"path": path})

    version = import_dataset(shapes, "d", public=True)
    hidden, shown = version.samples[1::3], [s for n, s in enumerate(version.samples) if n % 3 != 1]
    create_version(Dataset.objects.create(name="without", public=True), shown)
    withhold(version.dataset, "tested", {each.pixels for each in hidden}, set())
    path = shown[-1].path
    assert similar("d", path).json() == similar("without", path).json() == {"state": "queued"}
    work()
    found, expected = ([s["path"] for s in similar(n, path).json()] for n in ("d", "without"))
    assert found == expected
    assert sorted([path, *found]) == sorted(each.path for each in shown)
    assert all(each.startswith("disc/") for each in found[:5] if each != "bar/wrong.png")
    assert similar("d", hidden[0].path).status_code == 404
    page = client.get("/datasets/d/similar/", {"path": path}).text
    assert shown[0].pixels in page
    assert not any(each.pixels in page for each in hidden)


@pytest.mark.parametrize("labels", [[None], ["a", "b"], ["a", "a", "b"]])
def test_the_smallest_datasets_can_be_inspected(tmp_path, maintainer, work, labels):
    version = import_dataset(write(tmp_path, {"x/0.png": np.zeros((1, 1, 3), np.uint8)}), "d")
    samples = [replace(version.samples[0], path=f"{n}", label=v) for n, v in enumerate(labels)]
    create_version(version.dataset, samples)
    maintainer.get(HEALTH)
    work()
    report = maintainer.get(HEALTH).json()
    assert (report["suspect_labels"], len(report["blank"])) == ([], len(labels))


@pytest.mark.slow
def test_a_maintainer_mends_a_suspect_and_looks_at_similar_pictures(site, page, shapes):
    site.run("dataset", "import", shapes, "--name", "d")
    with site.serving() as serving:
        page.goto(serving.sign_in_link)
        page.goto(f"{serving.url}/datasets/d/health/")
        page.get_by_role("link", name="1 Suspect labels").click()
        page.get_by_role("button", name="Relabel as disc").click()
        expect(page.get_by_role("status")).to_contain_text("Relabelled as disc", timeout=60_000)
        page.get_by_role("link", name="bar/wrong.png").click()
        page.get_by_role("link", name="Similar images").click()
        expect(page.locator("#live figcaption").first).to_have_text("disc", timeout=60_000)
    assert (
        "bar/wrong.png: labelled bar, but looks like disc"
        in site.run("dataset", "check", "d").stdout
    )
