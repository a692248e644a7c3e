"""Curves where an axis is numeric, and otherwise bars or a heat map."""

import io
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sightbench.core.tables.text import printable
from sightbench.site.sweeps.grids import Axis, size_of
from sightbench.site.sweeps.tables import Results

_MOST_CURVES = 10  # As many as there are distinct colours.
_MARKERS = "osD^v<>PXh"
_LONGEST_LABEL = 40


def plot(results: Results, file_type: str = "svg") -> bytes:
    shape = [len(axis.values) for axis in results.axes]
    metric, scores = results.metric, np.array([each.score for each in results.outcomes], float)
    title = f"{metric.heading}, {metric.unit}"
    bounds = np.array([each.interval or (None, None) for each in results.outcomes], float)
    scale = 100 if metric.is_share else 1
    scores, bounds = scores.reshape(shape) * scale, bounds.T.reshape(2, *shape) * scale
    times = np.array([each.ms for each in results.outcomes], float).reshape(shape)
    panels = {title: scores, "ms per image": times}
    numeric = [axis for axis in results.axes if axis.is_numeric]
    along = max(numeric, key=lambda axis: len(axis.values), default=None)
    if along and size_of(results.axes) <= _MOST_CURVES * len(along.values):
        figure = _curves(results.axes, along, panels, bounds)
    elif len(shape) == 1:
        figure = _bars(results.axes[0], panels)
    else:
        figure = _heat_map(results.axes, title, scores, metric.is_share)
    file = io.BytesIO()
    figure.savefig(file, format=file_type, dpi=150)
    return file.getvalue()


def _curves(axes: list[Axis], along: Axis, panels: dict[str, Any], bounds: Any) -> Figure:
    """`bounds` has the low and the high ends of the first panel's intervals."""
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    numbers = np.array([np.inf if each == "all" else each for each in along.values], float)
    others, order = [axis for axis in axes if axis is not along], np.argsort(numbers)
    ticks = ["all" if np.isinf(x) else f"{x:g}" for x in numbers[order]]
    has_all = ticks[-1] == "all"  # It has no place on a scale, so the points are spaced evenly.
    xs = np.arange(len(order)) if has_all else numbers[order]

    def curves(values: Any) -> Any:
        return np.moveaxis(values, axes.index(along), -1).reshape(-1, len(xs))[:, order]

    both = figure.subplots(1, 2, sharex=True)
    for panel, (title, values) in zip(both, panels.items(), strict=True):
        lines = [panel.plot(xs, ys, marker=_MARKERS[n])[0] for n, ys in enumerate(curves(values))]
        panel.set(xlabel=_plain(along.name), ylabel=title)
        if xs[0] > 0 and xs[-1] >= 50 * xs[0]:
            panel.set_xscale("log")
        elif len(xs) <= 10 or has_all:
            panel.set_xticks(xs, ticks)
        panel.grid(alpha=0.3)
    for line, low, high in zip(lines, *map(curves, bounds), strict=True):
        both[0].fill_between(xs, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    both[0].update_datalim(np.c_[xs, xs], updatey=False)  # Also the points where all failed.
    both[0].set_title("Shaded: 95% intervals", loc="left", fontsize="small")
    panel.set_ylim(0, 1.05 * panel.get_ylim()[1])  # Or times that are alike lie on the upper edge.
    if others:
        figure.legend(lines, _names(others), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _bars(axis: Axis, panels: dict[str, Any]) -> Figure:
    places = range(len(axis.values))
    figure = Figure(figsize=(9, 1 + 0.3 * len(places)), layout="constrained")
    both = figure.subplots(1, 2, sharey=True)
    for panel, (title, values) in zip(both, panels.items(), strict=True):
        panel.barh(places, values)
        panel.set(xlabel=title, ylim=(len(places) - 0.5, -0.5))
    both[0].set_yticks(places, _names([axis]))
    return figure


def _heat_map(axes: list[Axis], title: str, scores: Any, is_share: bool) -> Figure:
    *down, across = axes
    scores = scores.reshape(-1, len(across.values))
    rows, columns = scores.shape
    figure = Figure(figsize=(max(9, 0.45 * columns), 1.5 + 0.3 * rows), layout="constrained")
    panel = figure.subplots()
    least, most = (0, 100) if is_share else (None, None)
    image = panel.imshow(
        scores, cmap="Blues", vmin=least, vmax=most, aspect="auto", interpolation="none"
    )
    low, high = image.get_clim()
    panel.set_xticks(range(columns), map(_plain, across.texts), rotation=30, ha="right")
    panel.set_yticks(range(rows), _names(down))
    panel.set(title=title, xlabel=_plain(across.name))
    for (y, x), score in np.ndenumerate(scores):
        if np.isfinite(score):
            ink = "white" if score > low + 0.6 * (high - low) else "black"
            text = format(score, ".0f" if is_share else ".3g")
            panel.text(x, y, text, ha="center", va="center", color=ink, in_layout=False)
    return figure


def _names(axes: list[Axis]) -> list[str]:
    labels = [
        [text if axis.kind == "method" else f"{axis.name}={text}" for text in axis.texts]
        for axis in axes
    ]
    return [_plain(" ".join(parts)) for parts in product(*labels)]


def _plain(text: str) -> str:
    """Safe from being read as mathematics, and from breaking the XML."""
    text = printable(text)
    shown = text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
    return shown.replace("$", r"\$")
