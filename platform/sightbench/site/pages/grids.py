"""A grid's rows as HTML. A template would take several times as long over a thousand cells."""

from html import escape
from typing import Any

from django.urls import reverse
from django.utils.safestring import mark_safe

from sightbench.core.figures import MISSING
from sightbench.core.tables.columns import written_rank
from sightbench.core.tables.grids import Grid

_MARKED = ("{}", "<u>{}</u>", "<b>{}</b>")  # By `Mark`.


def lines_of(grid: Grid) -> list[dict[str, Any]]:
    runs, lines = reverse("run", args=[0]).removesuffix("0/"), []
    for row in grid.rows:
        *cells, mean, interval = (_MARKED[m].format(escape(text)) for text, m in grid.cells(row))
        own = row.get("runs", {})
        linked = (
            f'<a href="{runs}{own[name]}/">{cell}</a>' if name in own else cell
            for name, cell in zip(grid.metrics, cells, strict=True)
        )
        run = row.get("run") or next(iter(own.values()), "")
        lines.append(
            {
                **row,
                "rank": written_rank(row) or MISSING,
                "run": str(run),
                "is_ranked": bool(row["rank"]),
                "url": f"{runs}{run}/",
                "by": row["team"] or ("built-in" if row.get("origin") == "built-in" else ""),
                "mean": mark_safe(f"{mean}<small>{interval}</small>" if row["rank"] else mean),
                "cells": mark_safe("".join(f"<td>{cell}</td>" for cell in linked)),
            }
        )
    return lines
