from collections.abc import Sequence
from typing import Any

from django import template

from sightbench.core.tasks.keypoints.counts import BIN_EDGES
from sightbench.core.tasks.overlays import DrawnBox, Overlay
from sightbench.site.leaderboards.objects import matrix_lines
from sightbench.site.leaderboards.reviews import review_of
from sightbench.site.runs.models import Run

register = template.Library()
_MOST_LINES = 30
_LETTER = 0.62  # The width of a monospaced letter, as a share of its size.
_LONGEST_CAPTION = 40


@register.simple_tag
def panel_of(run: Run) -> dict[str, Any]:
    """The caller has checked that the viewer may see the test images."""
    review = review_of(run)
    classes, counts, views = (review.reports.get(n, []) for n in ("objects", "points", "views"))
    lines = matrix_lines(run)
    return {
        "scenes": review.preview,
        "count": len(review.worst_first),
        "classes": len(classes or counts),
        "lines": lines,
        "has_others": any(line.elsewhere for line in lines),
        "counts": counts[:_MOST_LINES],
        "bin_edges": BIN_EDGES,
        "views": views[: 2 * _MOST_LINES],
    }


@register.inclusion_tag("scenes/overlay.html")
def drawn(overlay: Overlay, picture: str, alt: str) -> dict[str, Any]:
    size = max(overlay["width"], overlay["height"]) / 30
    return {
        "overlay": overlay,
        "picture": picture,
        "alt": alt,
        "size": f"{size:.1f}",
        "boxes": [_placed(each, overlay, size) for each in overlay["boxes"]],
        "dots": "".join(f"M{x + 0.5:.1f} {y + 0.5:.1f}h0" for x, y in overlay["points"]),
    }


def _placed(each: DrawnBox, overlay: Overlay, size: float) -> dict[str, str]:
    """The caption sits on the box, and within the picture."""
    caption = _caption(each)[:_LONGEST_CAPTION]
    x0, y0, x1, y1 = each["box"]
    wide, high = size * (_LETTER * len(caption) + 0.5), size * 1.3
    left, top = max(0, min(x0, overlay["width"] - wide)), max(0, y0 - high)
    return {
        "outcome": each["outcome"],
        "caption": caption,
        "frame": f"M{x0:.1f} {y0:.1f}H{x1:.1f}V{y1:.1f}H{x0:.1f}z",
        "plate": f"M{left:.1f} {top:.1f}h{wide:.1f}v{high:.1f}H{left:.1f}z",
        "x": f"{left + size / 4:.1f}",
        "y": f"{top + size:.1f}",
    }


def _caption(each: DrawnBox) -> str:
    label, truth, confidence = each["label"], each["truth"], each["confidence"]
    if label is None:
        return f"{truth} {'left alone' if each['outcome'] == 'right' else 'missed'}"
    if each["outcome"] == "wrong":
        return f"{label}, not {truth}"
    if each["outcome"] == "extra":
        return f"spurious {label}"
    return label if confidence is None else f"{label} {confidence:.2g}"


@register.filter
def spurious(overlay: Overlay) -> int:
    return sum(each["outcome"] == "extra" for each in overlay["boxes"])


@register.filter
def bar_heights(counts: Sequence[int]) -> list[tuple[int, int]]:
    """Each count with its bar's height, out of 24."""
    return [(count, -(-24 * count // max(counts))) for count in counts]


@register.filter
def overlap_shade(share: float | None) -> str:
    return f"right-{1 + sum(share >= step for step in (0.3, 0.5, 0.75))}" if share else ""
