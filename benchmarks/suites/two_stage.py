"""`evaluate` of `two-stage` on three folds of the microcontrollers' 149 photos, of 800 x 600,
beside the first release, which has OpenCV's SIFT and exact matching.
"""

from benchmarks.figures import SHARED, Figure
from benchmarks.first_release import ROOT, python_path, unpack_first_release
from tests.support.site import Site

SOURCE = SHARED / "data/microcontrollers-voc.zip"


def measure(folder):
    ours, theirs = (evaluated(source, folder) for source in (ROOT, unpack_first_release(folder)))
    against = "the first release"
    ms, their_ms = (row["time_ms"]["mean"] for row in (ours, theirs))
    yield Figure("A photo of 0.5 Mpx", ms, "ms", against, their_ms, "3x")
    for name, key in (("mAP", "map"), ("mAP50", "map50")):
        yield Figure(name, 100 * ours[key], "%", against, 100 * theirs[key], "no lower")


def evaluated(source, folder):
    home = folder / f"home-{source.name}"
    site = Site(home, PYTHONPATH=python_path(source), SIGHTBENCH_RETIMINGS="0")
    site.run("dataset", "import", SOURCE, "--name=chips", "--format=voc")
    folds = ["--protocol=k-fold", "--set=folds=3"]
    site.run("board", "create", "chips", "--dataset=chips", "--task=detect", *folds)
    (row,) = site.json("evaluate", "chips", "two-stage")
    return row
