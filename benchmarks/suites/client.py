"""The Python API against a site on loopback, on COIL-50's 3,600 images, with 8 of each class to
train on. The method is the starter.
"""

import io
import os
import zipfile
from itertools import chain

import numpy as np
import requests
from PIL import Image

import sightbench
from benchmarks.figures import SHARED, Figure, seconds
from tests.support.site import Site

COIL = SHARED / "data/coil-50.zip"


def decode_the_zip():
    with zipfile.ZipFile(COIL) as archive:
        for name in archive.namelist():
            if name.endswith(".png"):
                np.asarray(Image.open(io.BytesIO(archive.read(name))))


def measure(folder):
    os.environ |= {"XDG_CACHE_HOME": str(folder / "cache"), "SIGHTBENCH_RETIMINGS": "0"}
    site, method = Site(folder / "home"), folder / "mine.py"
    site.run("dataset", "import", COIL, "--name=coil", "--public")
    site.run("board", "create", "coil", "--dataset=coil", "--protocol=spaced", "--set=train=8")
    site.run("method", "new", method)
    token = site.json("user", "add", "ada", "--role", "researcher")["token"]
    with site.serving() as serving:

        def board():
            return sightbench.connect(serving.url, token).board("coil")

        def read_every_image():
            (fold,) = board().folds
            for example in chain(fold.train, fold.test):
                example.image  # noqa: B018

        def export():
            address, headers = "/api/datasets/coil/export/", {"Authorization": f"Bearer {token}"}
            requests.get(serving.url + address, headers=headers).raise_for_status()

        exporting, decoding = seconds(export), seconds(decode_the_zip, 3)
        first, again = (seconds(lambda: board().folds) for _ in range(2))
        yield Figure("`board.folds`, the first time", first, "s", "the second", again)
        cold, both = seconds(read_every_image), exporting + decoding
        yield Figure("Every image, with an empty cache", cold, "s", "export and decode", both)
        warm = seconds(read_every_image, 3)
        yield Figure("Every image, cached", warm, "s", "decoding the zip", decoding)
        ours = seconds(lambda: board().evaluate(method), 3)
        command = seconds(lambda: site.run("evaluate", "coil", method), 3)
        yield Figure("`board.evaluate`, cached", ours, "s", "`sightbench evaluate`", command)
