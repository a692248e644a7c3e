"""A suite's figures as a table, and the table's place in the manual."""

import re
from pathlib import Path

from tabulate import tabulate

from sightbench.core.figures import significant

FOLDER = Path(__file__).parents[1] / "docs/performance"
SUBJECTS = {
    "baselines": ("baselines", "many_classes", "predict"),
    "scenes": ("scenes", "two_stage", "live"),
    "networks": ("deep", "deep_models", "deep_detectors"),
    "judging": ("main_job", "folds", "large_frames", "submitting", "client", "installs", "demo"),
    "datasets": ("datasets", "annotations", "formats", "protocols"),
    "health": ("copies", "wrong_labels"),
    "pages": ("leaderboards", "board_page", "board_suites", "contests", "pages", "static_site"),
    "operations": ("commands", "workers", "many_workers", "drill", "readers", "backups"),
}
SUBJECT_OF = {suite: subject for subject, suites in SUBJECTS.items() for suite in suites}
HEADINGS = ("What", "Ours", "Baseline", "Result", "Target")

# The words for a figure below its baseline, and above it. Counts and scores speak for themselves.
_WORDS = {
    **dict.fromkeys(("s", "ms", "CPU s", "CPU ms"), ("faster", "slower")),
    **dict.fromkeys(("MB", "kB"), ("less", "more")),
}


def section(name, method, rows, instructions):
    """A row that only adds a baseline does not repeat our figure."""
    rows = [
        ("", "", *row[2:]) if at and row[:2] == rows[at - 1][:2] else row
        for at, row in enumerate(rows)
    ]
    used = [at for at in range(len(HEADINGS)) if any(row[at] for row in rows)]
    headings, *rows = ([row[at] for at in used] for row in (HEADINGS, *rows))
    table = tabulate(rows, headings, tablefmt="github", disable_numparse=True)
    first_paragraph = method.split("\n\n")[0]
    return f"## `{name}`\n\n{first_paragraph}\n\nMeasured with {instructions}.\n\n{table}\n"


def cells(figure):
    ours, theirs = (_amount(each, figure.unit) for each in (figure.ours, figure.theirs))
    result = compared(figure, figure.theirs / figure.ours) if figure.ours and figure.theirs else ""
    return figure.what, ours, f"{figure.against}: {theirs}", result, target_of(figure)


def _amount(value, unit):
    is_count = isinstance(value, int) and unit not in _WORDS
    return f"{value:,} {unit}" if is_count else f"{significant(value)} {unit}"


def compared(figure, ratio):
    """`ratio` is the baseline's figure over ours."""
    factor = significant(max(ratio, 1 / ratio))
    if figure.is_growth:
        return "no growth" if ratio > 1 or factor == "1.00" else f"grows {factor} times"
    if figure.unit not in _WORDS:
        return ""
    better, worse = _WORDS[figure.unit]
    return "the same" if factor == "1.00" else f"{factor} times {worse if ratio < 1 else better}"


def target_of(figure):
    def words(match):
        ratio = float(match[1])
        if figure.is_growth:
            return "no growth" if ratio >= 1 else f"at most {1 / ratio:.2g} times"
        better, worse = _WORDS.get(figure.unit, ("fewer", "more"))
        if ratio == 1:
            return f"no {worse}"
        return (
            f"{ratio:g} times {better}" if ratio > 1 else f"at most {1 / ratio:.2g} times {worse}"
        )

    return re.sub(r"([\d.]+)x\b", words, figure.target)


def record(name, text, folder=FOLDER):
    page, order = folder / f"{SUBJECT_OF[name]}.md", SUBJECTS[SUBJECT_OF[name]]
    head, *parts = re.split(r"\n(?=## )", page.read_text())
    sections = {part.split("`")[1]: part for part in parts} | {name: text}
    page.write_text("\n".join([head, *(sections[each] for each in order if each in sections)]))
