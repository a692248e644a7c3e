"""How measured figures are written into the manual."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks import report
from benchmarks.figures import Figure


@pytest.mark.parametrize(
    ("ours", "unit", "against", "theirs", "target", "words"),
    [
        (2.0, "ms", "plain.py", 64.0, "10x", ("32.0 times faster", "10 times faster")),
        (26.0, "s", "no fault", 0.4, "0.83x", ("65.0 times slower", "at most 1.2 times slower")),
        (5.001, "ms", "a call", 5.0, "25 ms, 1x", ("the same", "25 ms, no slower")),
        (100.0, "MB", "the first", 400.0, "", ("4.00 times less", "")),
        (3.0, "s", "a tenth of the files", 0.5, "0.1x", ("grows 6.00 times", "at most 10 times")),
        (6.0, "ms", "10,000 entries", 7.0, "1x", ("no growth", "no growth")),
        (np.float64(9.0), "s", "plain.py, 100 classes", 3.0, "", ("3.00 times slower", "")),
        (83.3, "%", "cleanlab", 50.0, "90%", ("", "90%")),
        (0.0, "ms", "alone", 4.0, "", ("", "")),
    ],
)
def test_a_ratio_is_put_in_words(ours, unit, against, theirs, target, words):
    assert report.cells(Figure("It", ours, unit, against, theirs, target))[3:] == words


def test_recording_replaces_one_table_and_keeps_the_order(tmp_path):
    page = tmp_path / "health.md"
    page.write_text("# Health\n")
    for name, ours in (("wrong_labels", 1.0), ("copies", 2.0), ("wrong_labels", 3.0)):
        rows = [report.cells(Figure("It", ours, "s", other, 6.0)) for other in ("this", "that")]
        report.record(name, report.section(name, "How.\n\nDetail.", rows, "AVX2"), tmp_path)
    head, first, second = page.read_text().split("\n## ")
    assert head == "# Health\n"
    assert first.startswith("`copies`\n\nHow.\n\nMeasured with AVX2.\n\n| What")
    assert (first.count("2.00 s"), second.count("3.00 s"), second.count("1.00 s")) == (1, 1, 0)


def test_every_suite_has_a_page():
    suites = Path(report.__file__).parent.glob("suites/[a-z]*.py")
    assert {path.stem for path in suites} <= report.SUBJECT_OF.keys()
    assert {path.stem for path in report.FOLDER.iterdir()} == report.SUBJECTS.keys()


@pytest.mark.slow
def test_suites_load_before_django_is_set_up():
    names = [f"benchmarks.suites.{name}" for name in report.SUBJECT_OF if "deep" not in name]
    command = [sys.executable, "-c", f"import {', '.join(names)}"]
    loaded = subprocess.run(command, capture_output=True, text=True, env={}, check=False)
    assert loaded.returncode == 0, loaded.stderr
