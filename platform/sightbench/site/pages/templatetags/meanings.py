"""A name that shows its meaning when it is pressed. It needs no script, so a copy keeps it."""

from typing import Any
from zlib import crc32

from django import template
from django.template.defaultfilters import pluralize
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from sightbench.core.tasks.metric import Metric
from sightbench.core.tasks.metrics import in_task
from sightbench.core.tasks.terms import TERMS, explanation
from sightbench.site.boards.models import Board, Edition
from sightbench.site.leaderboards.overviews import ranking_metrics

register = template.Library()
_LEAK = (
    "A leak is a test image that has a near copy, or a frame of its own clip, among the training "
    "images of its fold. It makes scores look better than they are."
)
_RESOLUTION = "An image's size in megapixels, unless its import gave a value of its own."


@register.simple_tag(takes_context=True)
def explained(context: template.Context, metric: Metric, board: Board | None = None) -> SafeString:
    """`board` is whose metric it is, if not that of the page."""
    if board := board or context.get("board"):
        metric = in_task(metric, board.task)
    return _button(context, metric.heading, explanation(metric))


@register.simple_tag(takes_context=True)
def term(context: template.Context, name: str) -> SafeString:
    return _button(context, name, [TERMS[name]])


@register.simple_tag(takes_context=True)
def explained_leaks(context: template.Context, count: int) -> SafeString:
    return _button(context, f"{count:,} leak{pluralize(count)}", [_LEAK])


@register.simple_tag(takes_context=True)
def attribute_name(context: template.Context, name: str) -> str:
    """An import adds the resolution by itself, so that one needs explaining."""
    return _button(context, name, [_RESOLUTION]) if name == "resolution" else name


@register.filter
def ranked_by(edition: Edition) -> Metric:
    return ranking_metrics([edition])[0]


def _button(context: template.Context, name: str, sentences: list[str]) -> SafeString:
    # Each has its own, since another's may be in a hidden column. The text is in the id because
    # a part of the page that is fetched again may count differently.
    page: dict[Any, Any] = context.render_context.dicts[0]
    page["meanings"] = number = page.get("meanings", 0) + 1
    return format_html(
        '<button type="button" class="term" popovertarget="{0}">{1}</button>'
        '<span popover id="{0}" class="meaning"><b>{1}</b>{2}</span>',
        f"meaning-{number}-{crc32(repr(sentences).encode()):x}",
        name,
        format_html_join("", " <span>{}</span>", zip(sentences)),
    )
