"""A site of the papers' sizes, or of a share of them, on which pages and commands are timed."""

import subprocess
import sys

from tests.support.site import Site

WHOLE = {"images": 110_250, "classes": 1_000, "frames": 12_000, "runs": 10_000, "teams": 1_000}
A_TENTH = "a tenth of the size"


def whole_and_tenth(folder):
    for name, share in (("whole", 1), ("tenth", 0.1)):
        site = Site(folder / name / "home", SIGHTBENCH_RETIMINGS="0", ALLOWED_HOSTS="testserver")
        subprocess.run(
            [sys.executable, "-m", __name__, str(share)], env=site.environment, check=True
        )
        yield site
