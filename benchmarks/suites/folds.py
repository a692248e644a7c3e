"""What a fold costs around the method. A tiny fold is an episode of COIL-50 with 5 images to
train on and 5 to test. Its cost is the whole `evaluate` of 600, less that of 3, and so includes
decoding, records and scoring. A bare start is `python -c "import numpy, cv2"`. The four light
methods compare thumbnails on 5,125 JPEGs of 350 px."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

import requests

from benchmarks.figures import SHARED, Figure, seconds
from benchmarks.many_images import write_images
from tests.support.site import Site

EPISODES, FEW = 600, 3
LIGHT = """
import cv2, numpy as np
class Method:
    def describe(self, image): return cv2.resize(image, ({side}, {side})).ravel().astype(np.float32)
    def fit(self, examples):
        self.labels = [each.label for each in examples]
        self.known = np.array([self.describe(each.image) for each in examples])
    def classify(self, image):
        return self.labels[np.square(self.known - self.describe(image)).sum(axis=1).argmin()]
"""
PLAIN_SCRIPT = """
import pathlib, runpy, sys, types, cv2
files = sorted(pathlib.Path(sys.argv[1]).rglob("*.jpg"))
train = {file.parent.name: file for file in files}
def read(file): return cv2.imread(file, cv2.IMREAD_COLOR_RGB)
for path in sys.argv[2:]:
    method = runpy.run_path(path)["Method"]()
    method.fit([types.SimpleNamespace(image=read(f), label=name) for name, f in train.items()])
    test = set(files) - set(train.values())
    print(sum(method.classify(read(file)) == file.parent.name for file in test) / len(test))
"""
FOUR_MS = """
import time
class Method:
    def fit(self, examples): pass
    def classify(self, image):
        end = time.thread_time() + 0.004
        while time.thread_time() < end: pass
"""
VISITORS, VISITED_RUNS, _MOST_REQUESTS = 4, 8, 20_000


def measure(folder):
    site, coil = Site(folder / "home"), SHARED / "data/coil-50.zip"
    pattern = ["--pattern", "obj{label}__{angle}.png"]
    site.run("dataset", "import", coil, "--name", "coil", *pattern, "--public")
    yield from tiny_folds(site, folder, "open", "hsg-knn")
    yield from beside_visitors(site, folder)
    secret = Site(folder / "secret")
    secret.run("dataset", "import", coil, "--name", "coil", *pattern)
    yield from tiny_folds(secret, folder, "hidden")
    yield from four_methods(Site(folder / "photos"), folder)


def tiny_folds(site, folder, kind, *built_in):
    (own := folder / "own.py").write_text(LIGHT.format(side=4))
    secrecy = ["--hidden", "--yes"] if kind == "hidden" else []
    for count in (FEW, EPISODES):
        settings = ["--protocol", "episodes", "--set", f"episodes={count}", "--set", "test=1"]
        site.run("board", "create", f"e{count}", "--dataset", "coil", *settings, *secrecy)
    bare = seconds(partial(subprocess.run, [sys.executable, "-c", "import numpy, cv2"]), 9) * 1000
    for method in (*built_in, own):
        few = seconds(partial(site.run, "evaluate", f"e{FEW}", method), 3)
        many = seconds(partial(site.run, "evaluate", f"e{EPISODES}", method))
        what = f"a file with OpenCV, {kind} board" if method is own else f"`{method}`"
        target = "4x" if method is not own else "1x" if secrecy else "2x"
        each = (many - few) / (EPISODES - FEW) * 1000
        yield Figure(f"One more tiny fold of {what}", each, "ms", "a bare start", bare, target)


def beside_visitors(site, folder):
    (method := folder / "four_ms.py").write_text(FOUR_MS)
    settings = ["--protocol", "spaced", "--set", "train=1", "--set", "test=8"]
    site.run("board", "create", "timed", "--dataset", "coil", *settings)
    (alone,) = site.json("evaluate", "timed", method)
    with site.serving() as serving, visited(f"{serving.url}/boards/timed/"):
        rows = [site.json("evaluate", "timed", method)[0] for _ in range(VISITED_RUNS)]
    unmarked = [row["time_ms"]["mean"] for row in rows if not row["disturbed"]]
    what = f"A 4 ms method beside {VISITORS} visitors: the slowest of {len(unmarked)} unmarked runs"
    quiet = ("alone, and marked" if alone["disturbed"] else "alone", alone["time_ms"]["mean"])
    yield Figure(f"{what} in {len(rows)}", max(unmarked, default=0), "ms", *quiet, "4.3 ms")


@contextmanager
def visited(url):
    leaving = threading.Event()

    def browse():
        with requests.Session() as session:
            for _ in range(_MOST_REQUESTS):
                session.get(url, timeout=60).raise_for_status()
                if leaving.wait(0.2):
                    return

    visitors = [threading.Thread(target=browse) for _ in range(VISITORS)]
    for visitor in visitors:
        visitor.start()
    try:
        time.sleep(5)  # Until the workers have started, they are the disturbance.
        yield
    finally:
        leaving.set()
        for visitor in visitors:
            visitor.join()


def four_methods(site, folder):
    write_images(photos := folder / "jpegs", 5125, side=350)
    site.run(
        "dataset", "import", photos, "--name", "photos", "--pattern", "*/{label}/frame{angle}.jpg"
    )
    settings = ["--protocol", "spaced", "--set", "train=1"]
    site.run("board", "create", "photos", "--dataset", "photos", *settings)
    methods = [folder / f"side{side}.py" for side in (2, 3, 4, 5)]
    for file in methods:
        file.write_text(LIGHT.format(side=file.stem[-1]))
    script = [sys.executable, "-c", PLAIN_SCRIPT, photos, *methods]
    plain = seconds(partial(subprocess.run, script, check=True, capture_output=True), 3)
    for command in ("evaluate", "sweep"):
        ours = seconds(partial(site.run, command, "photos", *methods), 3)
        yield Figure(f"Four light methods in one `{command}`", ours, "s", "a script", plain, "2x")
