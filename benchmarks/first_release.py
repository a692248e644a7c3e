"""The first release's source, as a baseline. It runs on today's libraries."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
_COMMIT = "2a4b289"


def unpack_first_release(folder):
    (released := folder / "released").mkdir()
    archive = subprocess.check_output(["git", "archive", _COMMIT], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=released, check=True)
    return released


def python_path(source):
    return os.pathsep.join(str(source / each) for each in ("", "platform", "workers"))
