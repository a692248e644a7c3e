"""Reading codes against the paper's plain steps, the detectors, mAP, and a tried photo."""

import io
from functools import partial

import cv2
import numpy as np
import requests
from PIL import Image

from benchmarks import plain_tactode
from benchmarks.figures import SHARED, Figure, seconds
from sightbench.demo.scene_objects import draw_scene
from sightbench.scoring.samples import Object
from sightbench.scoring.tasks.average_precision import Matches
from sightbench_baselines.registry import make
from tests.scenes.by_pycocotools import LABELS, by_pycocotools
from tests.scenes.tactode_photos import example, real_codes, with_megapixels
from tests.support.site import Site


def measure(folder):
    cv2.setNumThreads(1)
    codes = real_codes(SHARED / "data/tactode.zip")
    frames = [example(with_megapixels(code.image, 1.92 * 1.08), code.rows) for code in codes]
    site = Site(folder / "home", SIGHTBENCH_RETIMINGS="0")
    yield from reading(site, folder, frames)
    yield from trying(site, frames[0].image)
    reader = make("tactode")
    reader.fit(frames)
    times = [seconds(partial(reader.read, code.image), 3) for code in codes]
    yield Figure("tactode, 16 Mpx, in process", 1000 * np.mean(times), "ms")
    yield from detecting()
    yield from scoring()


def reading(site, folder, frames):
    """Through the judge. The test frames are the training ones, at each right angle."""
    for role, turns in (("train", [0]), ("test", range(4))):
        for number, frame in enumerate(frames):
            target = folder / role / "1080p" / f"code{number}"
            target.mkdir(parents=True)
            (target / f"code{number}.txt").write_text("\n".join(map(",".join, frame.rows)))
            for turn in turns:
                turned = Image.fromarray(np.rot90(frame.image, turn))
                turned.save(target / f"{role}{turn}.jpg", quality=90 + (role == "train"))
        site.run("dataset", "import", folder / role, "--name=codes", f"--role={role}", "--public")
    site.run("board", "create", "codes", "--dataset=codes", "--task=read", "--protocol=roles")
    [plain] = site.json("evaluate", "codes", plain_tactode.__file__)
    [ours] = site.json("evaluate", "codes", "tactode")
    yield Figure(
        f"tactode, 1920 x 1080 at each right angle, {ours['accuracy']:.0%} right",
        ours["time_ms"]["mean"],
        "ms",
        f"the paper's steps, {plain['accuracy']:.0%} right",
        plain["time_ms"]["mean"],
        "25 ms, 4x",
    )


def trying(site, frame):
    token = site.json("user", "add", "ada", "--role=researcher")["token"]
    Image.fromarray(frame).save(photo := io.BytesIO(), "JPEG", quality=90)
    with site.serving() as serving, requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"

        def send():
            address, files = f"{serving.url}/api/boards/codes/try/", {"photo": photo.getvalue()}
            assert session.post(address, {"method": "tactode"}, files=files).json()["rows"]

        yield Figure("a first 1080p photo through the API", 1000 * seconds(send), "ms")
        yield Figure("a further photo, upload and decoding included", 1000 * seconds(send, 9), "ms")


def detecting():
    random = np.random.default_rng(0)
    scenes = [example(image, objects=o) for image, o in (draw_scene(random) for _ in range(13))]
    images = {"750 x 500": scenes[0].image, "12 Mpx": cv2.resize(scenes[0].image, (4242, 2828))}
    for name in ("shape", "two-stage"):
        method = make(name)
        method.fit(scenes[1:])
        for size, image in images.items():
            yield Figure(f"{name}, {size}", 1000 * seconds(partial(method.detect, image), 3), "ms")


def scoring():
    random = np.random.default_rng(0)
    for count in (200, 2000):
        scenes = []
        for _ in range(count):
            corners = random.uniform(0, 500, (7, 2))
            true = np.hstack([corners, corners + random.uniform(30, 120, (7, 2))])
            found = true[np.arange(50) % 7] + random.normal(0, 6, (50, 4))
            objects = [Object(LABELS[n % 3], tuple(box)) for n, box in enumerate(true.tolist())]
            answer = [(LABELS[n % 3], box, random.random()) for n, box in enumerate(found.tolist())]
            scenes.append((objects, answer))
        yield Figure(
            f"mAP of {count:,} images with 50 boxes each",
            seconds(lambda s=scenes: Matches(s).average_precisions(np.ones(len(s), bool))),
            "s",
            "pycocotools",
            seconds(partial(by_pycocotools, scenes)),
        )
