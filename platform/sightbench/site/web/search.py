from collections.abc import Sequence
from typing import TypedDict

from django.db.models import F, Max, Q
from django.urls import reverse

from sightbench.core.methods.presets import presets
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.models import Board
from sightbench.site.contests.models import Contest
from sightbench.site.datasets.models import Dataset
from sightbench.site.leaderboards.joins import Among, by_key
from sightbench.site.runs.models import Score
from sightbench.site.suites.models import Suite

_MOST = 20  # Of each kind.


class Hit(TypedDict):
    kind: str
    title: str
    about: str
    url: str


def search(viewer: Viewer, text: str) -> list[Hit]:
    """Whatever the viewer may see that holds every word of `text`."""
    if not (words := text.split()):
        return []

    def holding(*fields: str) -> Q:
        in_any = (
            Q(*((f"{f}__icontains", word) for f in fields), _connector=Q.OR) for word in words
        )
        return Q(*in_any)

    visible = Board.objects.visible_to(viewer).filter(listed=True)
    boards = Board.objects.listed_for(viewer).order_by("-listed", "name")
    boards = boards.filter(holding("name", "description", "task", "protocol", "dataset__name"))
    suites = Suite.objects.visible_to(viewer).filter(holding("name", "description"))
    contests = Contest.objects.visible_to(viewer).filter(holding("name", "title"))
    datasets = Dataset.objects.visible_to(viewer).filter(holding("name", "description"))
    on_visible = Among(F("run__edition__board"), visible.values("pk").query)
    results = by_key(Score.objects.all()).filter(on_visible, run__published=True)
    fields = ("label", "run__edition__board__name", "run__team__name")
    newest = results.filter(holding(*fields)).values_list(*fields).annotate(last=Max("run"))
    return [
        *(_hit("Board", b.name, b.description or b.protocol_summary, b) for b in boards[:_MOST]),
        *(_hit("Suite", each.name, each.description, each) for each in suites[:_MOST]),
        *(_hit("Contest", each.title, each.name, each) for each in contests[:_MOST]),
        *(_hit("Dataset", each.name, each.description, each) for each in datasets[:_MOST]),
        *_built_ins(words)[:_MOST],
        *(
            Hit(
                kind="Result",
                title=label,
                about=f"On {board}, by {team}" if team else f"On {board}",
                url=reverse("run", args=[run]),
            )
            for label, board, team, run in newest.order_by("-last")[:_MOST]
        ),
    ]


def _built_ins(words: Sequence[str]) -> list[Hit]:
    return [
        Hit(kind="Method", title=name, about=each.description, url=reverse("built-in", args=[name]))
        for name, each in presets().items()
        if all(word.lower() in f"{name} {each.description}".lower() for word in words)
    ]


def _hit(kind: str, title: str, about: str, found: Board | Suite | Contest | Dataset) -> Hit:
    return Hit(kind=kind, title=title, about=about, url=found.get_absolute_url())
