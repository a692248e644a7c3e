"""What hidden boards need kept back, and the release of the rest."""

from collections import defaultdict

from django.db import transaction
from django.utils import timezone

from sightbench.core.samples import ROLES, Role
from sightbench.core.split import Split
from sightbench.site.boards.models import Board, Edition
from sightbench.site.boards.secrecy import has_secrets
from sightbench.site.datasets import kinship, picture_sets, secrecy
from sightbench.site.datasets.details import change_dataset
from sightbench.site.datasets.exposure import ever_public, handed_out, public_now
from sightbench.site.datasets.models import Dataset, Version, Withholding
from sightbench.site.datasets.secrecy import Cause

Needs = dict[tuple[Cause, str], set[str]]  # By cause and board.


def hide(board: Board, version: Version, split: Split) -> None:
    dataset = board.dataset
    dataset.lock()
    public = public_now(Version.objects.all()) | _shown_to_entrants()
    secrecy.withhold(dataset, Cause.TESTED, pixels_to_hide(version, split), public, board.name)
    secrecy.withhold_copies(dataset, public)
    secrecy.guard_roles(dataset, _test_roles(board))


def pixels_to_hide(version: Version, split: Split) -> set[str]:
    tested = split.all_tested
    # The next frame of a clip gives a test image away as well as a copy would.
    clips = {sample.attributes.get("clip") for sample in tested} - {None}
    frames = (sample for sample in version.samples if sample.attributes.get("clip") in clips)
    return {sample.pixels for sample in (*tested, *frames)}


def count_once_public(board: Board, split: Split) -> int | None:
    """For `Edition.were_public`."""
    if not board.hidden:
        return 0
    public = ever_public() | _shown_to_entrants()
    if not board.hidden_labels:
        public |= handed_out()
    count = sum(sample.pixels in public for sample in split.all_tested)
    is_unknown = board.pk and board.editions.filter(were_public=None).exists()
    return None if is_unknown and not count else count


def mark_deleted(board: Board) -> None:
    """Its pictures stay kept back until they are released, so another board can use them."""
    rows = board.dataset.withholdings.filter(cause=Cause.TESTED, board=board.name)
    rows.update(cause=Cause.DELETED)


def spare_pixels(dataset: Dataset | None) -> frozenset[str]:
    """Those that it keeps back needlessly. None stands for the datasets that are gone."""
    if dataset is None:
        orphans = Withholding.objects.filter(dataset=None)
        return picture_sets.union(orphans.values_list("pictures", flat=True))
    return secrecy.held_by(dataset).difference(*_needs(dataset).values())


@transaction.atomic
def release(dataset: Dataset | None) -> int:
    """Stop keeping back its spare pictures, and count them."""
    if dataset is None:
        count = len(spare_pixels(None))
        Withholding.objects.filter(dataset=None).delete()
        return count
    dataset.lock()
    needs = _needs(dataset)
    count = len(secrecy.held_by(dataset).difference(*needs.values()))
    dataset.withholdings.all().delete()
    for (cause, board), pixels in needs.items():
        secrecy.rewrite(dataset, cause, pixels, board)
    hidden = dataset.boards.filter(hidden=True)
    change_dataset(dataset, guarded_roles=[])
    secrecy.guard_roles(dataset, (role for board in hidden for role in _test_roles(board)))
    if hidden:
        kinship.start_screening(dataset)  # The last may have failed.
    return count


def _shown_to_entrants() -> set[str]:
    """A contest's open boards show their pictures, although their dataset is private."""
    opened = Board.objects.filter(dataset__public=False, stages__opens_at__lte=timezone.now())
    shown = (each for each in Edition.objects.filter(board__in=opened) if not has_secrets(each))
    return {sample.pixels for edition in shown for sample in edition.split.samples}


def _needs(dataset: Dataset) -> Needs:
    needs: Needs = defaultdict(set)
    held = secrecy.held_by(dataset)
    for board in dataset.boards.filter(hidden=True):
        for edition in board.editions.select_related("version"):
            needs[Cause.TESTED, board.name] |= pixels_to_hide(edition.version, edition.split)
        roles, version = _test_roles(board), board.edition.version
        known = secrecy.in_roles(version, roles)
        for later in dataset.versions.filter(number__gt=version.number):
            needs[Cause.ARRIVED, ""] |= (secrecy.in_roles(later, roles) - known) & held
    if hidden := set[str]().union(*needs.values()):
        needs[Cause.COPIES, ""] |= secrecy.copies_of(dataset, hidden)
        needs[Cause.UNSCREENED, ""] |= (kinship.unscreened(dataset) & held) - hidden
    return needs


def _test_roles(board: Board) -> list[Role | None]:
    test_role = board.settings.get("test_role")
    return [test_role] if test_role else [*ROLES, None]
