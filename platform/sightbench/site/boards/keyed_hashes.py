"""Who has the pixels could try labels, and private parts, until a plain hash came out equal.

So a hash that covers hidden labels is keyed with a secret, on whichever board it is shown.
"""

import hmac
from collections.abc import Iterable

from sightbench.core.hashes import dataset_hash, folds_hash
from sightbench.core.samples import Sample
from sightbench.site.boards.models import Board, Edition
from sightbench.site.datasets.exposure import ever_public


def keyed(board: Board, digest: str) -> str:
    secret = board.id_secret.encode()
    return hmac.digest(secret, digest.encode(), "sha256").hex() if secret else digest


def key_neighbours(added: Edition) -> None:
    """Of the owner's other boards, whether they or the one that hides labels came first."""
    editions = Edition.objects.filter(board__dataset__owner=added.board.dataset.owner_id)
    if added.board.hidden_labels:
        hidden = _tested(added) - ever_public()  # Otherwise a paper may cite the plain ones.
        for other in editions.filter(board__hidden_labels=False) if hidden else ():
            _key(other, added.board, hidden)
    else:
        for hiding in editions.filter(board__hidden_labels=True).order_by("pk"):
            _key(added, hiding.board, _tested(hiding))


def _key(edition: Edition, hiding: Board, hidden: set[str]) -> None:
    """Only what is still plain, so that no hash changes twice."""

    def covers(samples: Iterable[Sample]) -> bool:
        return any(each.pixels in hidden for each in samples)

    if covers(samples := edition.version.samples):
        if edition.dataset_hash == dataset_hash(samples):
            edition.dataset_hash = keyed(hiding, edition.dataset_hash)
        if covers((split := edition.split).samples) and edition.folds_hash == folds_hash(split):
            edition.folds_hash = keyed(hiding, edition.folds_hash)
        edition.save(update_fields=["dataset_hash", "folds_hash"])


def _tested(edition: Edition) -> set[str]:
    return {each.pixels for each in edition.split.all_tested}
