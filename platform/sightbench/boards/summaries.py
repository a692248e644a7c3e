from typing import Any

from sightbench.accounts.roles import Viewer
from sightbench.boards.models import Edition
from sightbench.boards.secrecy import shows_details


def summarise(edition: Edition, viewer: Viewer) -> dict[str, Any]:
    """A board as commands and the API report it."""
    board = edition.board
    return {
        "name": board.name,
        "description": board.description,
        "edition": edition.number,
        "dataset": board.dataset.name,
        "version": edition.version.number,
        "task": board.task,
        "protocol": board.protocol,
        "settings": board.settings,
        "limits": board.limit_values,
        "hidden": board.hidden,
        "private_share": board.private_share,
        "closes_at": board.closes_at and board.closes_at.isoformat(),
        "daily_quota": board.daily_quota,
        "total_quota": board.total_quota,
        "listed": board.listed,
        "folds": edition.fold_sizes,
        "notes": edition.notes if edition.notes and shows_details(edition, viewer) else [],
    }
