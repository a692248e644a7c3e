"""A protocol is a pure, seeded function from samples to folds."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from msgspec.structs import replace

from sightbench.core.errors import Refusal, look_up
from sightbench.core.natural_order import natural
from sightbench.core.options import options_of
from sightbench.core.options.conversion import converted
from sightbench.core.protocols import (
    episodes,
    k_fold,
    listed,
    regime_a,
    regime_b,
    roles,
    spaced,
    transfer,
)
from sightbench.core.protocols.pool import Pool
from sightbench.core.protocols.settings import Settings
from sightbench.core.samples import Sample
from sightbench.core.split import Fold, ListedFold, Split


class Protocol(NamedTuple):
    settings: type[Settings]
    folds: Callable[[Pool, Any], Iterable[Fold]]


PROTOCOLS = {
    "regime-a": Protocol(regime_a.RegimeA, regime_a.folds),
    "regime-b": Protocol(regime_b.RegimeB, regime_b.folds),
    "spaced": Protocol(spaced.Spaced, spaced.folds),
    "roles": Protocol(roles.Roles, roles.folds),
    "k-fold": Protocol(k_fold.KFold, k_fold.folds),
    "transfer": Protocol(transfer.Transfer, transfer.folds),
    "episodes": Protocol(episodes.Episodes, episodes.folds),
    "listed": Protocol(listed.Listed, listed.folds),
}


def parse_settings(protocol: str, given: Mapping[str, object]) -> Settings:
    shape = look_up("protocol", protocol, PROTOCOLS).settings
    for name in given:
        look_up(f"{protocol} setting", name, dict.fromkeys(shape.__struct_fields__))
    values = dict(given)
    if "all" in given.values():
        values |= {
            o.name: None for o in options_of(shape) if o.nullable and given.get(o.name) == "all"
        }
    return converted(values, shape, f"setting for {protocol}", strict=False)


def make_split(
    samples: Sequence[Sample],
    protocol: str,
    given: Mapping[str, object],
    listed: Sequence[ListedFold] = (),
    private: Set[str] = frozenset(),
) -> Split:
    """`listed` is what a file of folds says. Episodes do not train on `private` pictures."""
    settings = parse_settings(protocol, given)
    pool = Pool(samples, settings, listed, private)
    unknown = set(pool.unknown)
    folds = [
        replace(fold, train=[i for i in fold.train if unknown.isdisjoint(pool.labels[i])])
        for fold in PROTOCOLS[protocol].folds(pool, settings)
    ]
    used: set[int] = set()
    for fold in folds:
        can_fit = fold.train or settings.is_zero_shot
        if not (can_fit and fold.test):
            side = "test" if can_fit else "training"
            raise Refusal(f"With these settings, {protocol} leaves {fold.name!r} no {side} images.")
        used.update(fold.train, fold.test, fold.unlabelled)
    kept, moved = sorted(used), [0] * len(pool.all)
    for position, index in enumerate(kept):
        moved[index] = position
    if copies := len(pool.copies_of_training):
        pool.notes.append(f"{copies} test images are copies of training images and are left out.")
    return Split(
        samples=[pool.samples[index] for index in kept],
        folds=[_renumbered(fold, moved) for fold in folds],
        unknown=pool.unknown,
        notes=[*pool.notes, *(_shortfall(*each) for each in sorted(pool.short_of.items()))],
        drawn=settings.drawn,
    )


def _renumbered(fold: Fold, moved: Sequence[int]) -> Fold:
    train, test, unlabelled = (
        [moved[index] for index in side] for side in (fold.train, fold.test, fold.unlabelled)
    )
    return replace(fold, train=train, test=test, unlabelled=unlabelled)


def _shortfall(asked: str, classes: set[str]) -> str:
    names = sorted((name or "images without a class" for name in classes), key=natural)
    if len(names) == 1:
        return f"{names[0]} has fewer than {asked} images in a fold, and gives what it has."
    who = ", ".join(names) if len(names) <= 5 else f"{len(names)} classes"
    return f"{who} have fewer than {asked} images in a fold, and give what they have."
