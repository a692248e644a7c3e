"""Each command is timed from its start to its exit, on the two sites of the suite `pages`. Those
that serve, or whose work is in the images (import, check, export, evaluate, backup), have suites
of their own.
"""

import subprocess
import sys
import time
from functools import partial
from itertools import pairwise
from statistics import median

from benchmarks.figures import Figure, seconds
from benchmarks.large_site import A_TENTH, whole_and_tenth
from sightbench.cli.groups import PackageGroup
from tests.support.site import Site

_SLOWEST = 6
COMMANDS = """
dataset list
dataset show tiles
dataset counts tiles
dataset samples tiles
dataset catalogue
dataset edit tiles --licence MIT
board list
board show tiles-a
board show tiles-a --all --format csv
board edit tiles-a --daily-quota 5
board freeze tiles-a
compare tiles-a 2 3
board create tiles-b --dataset tiles --protocol regime-b
draft relabel tiles --class object-1 --to object-2
draft undo tiles 1
draft rename tiles object-3 --to three
draft remove tiles object-0/0.png
draft set-boxes tiles object-0/1.png --box tile 0 0 17 8
draft set-rows tiles object-0/1.png tile
draft clip-boxes tiles --all
draft set-role tiles --class object-4 --to test
draft set-attribute tiles light dim --all
draft show tiles
draft publish tiles
dataset diff tiles
board move tiles-a --dry-run
method new mine.py
user add ada
user role ada maintainer
user link ada
doctor
collect
""".strip().splitlines()


def measure(folder):
    yield from _starting(Site(folder / "home"))
    whole, tenth = (
        {each: _run(site, each) for each in COMMANDS} for site in whole_and_tenth(folder)
    )
    ours, theirs = (median(map(sum, site.values())) for site in (whole, tenth))
    yield Figure(f"The median of {len(COMMANDS)} commands", ours, "s", A_TENTH, theirs)
    for each in sorted(COMMANDS, key=lambda each: -sum(whole[each]))[:_SLOWEST]:
        yield Figure(f"`{each}`", sum(whole[each]), "s", A_TENTH, sum(tenth[each]), "0.1x")
    each = max(COMMANDS, key=lambda each: max(whole[each]))
    what = f"The longest wait with no output: `{each}`"
    yield Figure(what, max(whole[each]), "s", A_TENTH, max(tenth[each]), "under 2 s")


def _starting(site):
    def importing(module):
        command = [sys.executable, "-c", f"import {module}"]
        return f"Python importing {module}", seconds(partial(subprocess.check_call, command), 5)

    names = list(_names(PackageGroup("sightbench.cli.commands")))
    slowest = max(seconds(partial(site.run, *name, "--help"), 3) for name in names)
    what = f"The slowest `--help` of {len(names)}"
    yield Figure(what, slowest, "s", *importing("click"), "under 0.3 s")
    site.run("migrate")
    listing = seconds(partial(site.run, "dataset", "list"), 5)
    yield Figure("`dataset list` on an empty site", listing, "s", *importing("django.db.models"))


def _names(command, *name):
    yield name
    if isinstance(command, PackageGroup):
        for each in command.list_commands(None):
            yield from _names(command.get_command(None, each), *name, each)


def _run(site, command):
    """The seconds between its start, each piece of its output, and its exit."""
    moments, output = [time.perf_counter()], b""
    with subprocess.Popen(
        [site.command, *command.split()],
        env=site.environment,
        cwd=site.home.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while piece := process.stdout.read1():
            moments.append(time.perf_counter())
            output = piece
    assert process.returncode == 0, (command, output)
    return [end - start for start, end in pairwise([*moments, time.perf_counter()])]
