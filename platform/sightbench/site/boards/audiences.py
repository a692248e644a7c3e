"""Who sees a board, beside those who manage it. Contests, an app above this one, have a say."""

from django.db.models import IntegerField, Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import In
from django.utils.module_loading import import_string

from sightbench.site.accounts.copiers import Copier
from sightbench.site.accounts.roles import Viewer

_CONTESTS = "sightbench.site.contests.models"


def shown_to(viewer: Viewer, board: str = "") -> Q:
    """The rows whose board it sees. `board` is the way to that, such as "edition__board__"."""
    kept, entered = import_string(f"{_CONTESTS}.boards_kept_and_entered")(viewer)
    # A sweep's variant carries its board's name and settings, so it is kept back with that board.
    is_kept = Q(
        In(Coalesce(f"{board}variant__base", f"{board}pk", output_field=IntegerField()), kept.query)
    )
    is_public = Q((f"{board}dataset__public", True)) & ~is_kept
    if isinstance(viewer, Copier):
        is_public &= Q((f"{board}pk__in", viewer.boards))
    return is_public | Q((f"{board}pk__in", entered))


def contest_of(board: int) -> str | None:
    """The name of the one that sets this board's times and quotas."""
    name: str | None = import_string(f"{_CONTESTS}.name_of_contest_on")(board)
    return name
