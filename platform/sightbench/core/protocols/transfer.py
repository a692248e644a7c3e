from collections.abc import Collection, Iterator
from itertools import permutations
from typing import Annotated

from sightbench.core.errors import Refusal
from sightbench.core.natural_order import natural
from sightbench.core.options import about
from sightbench.core.protocols.pool import Pool, grouped, require_room
from sightbench.core.protocols.settings import By, Settings, Shots, TrainRole, trains_on
from sightbench.core.samples import Role
from sightbench.core.split import Fold

_SHARED = "Images left out of training, since the target has their image or clip"


class Transfer(Settings, frozen=True, kw_only=True):
    by: By = "domain"
    train: Shots = None
    pairs: Annotated[str | None, about("Pairs, as a:b,a:c")] = None
    unlabelled: Annotated[bool, about("Give the target's images without labels")] = False
    train_role: Annotated[TrainRole | None, about("Role to train on", unset="all")] = None
    test_role: Annotated[Role | None, about("Role to test on", unset="all")] = None

    @property
    def summary(self) -> str:
        trains = trains_on(self.train, f"one {self.by}")
        which = "each pair" if self.pairs is None else "the chosen pairs"
        given = f" The tested {self.by}'s images are given without labels." * self.unlabelled
        return f"{trains}, and tests on another, for {which}.{given}"


def folds(pool: Pool, settings: Transfer) -> Iterator[Fold]:
    """A target has the same test images whatever the source, so that its pairs compare."""
    values = pool.with_attribute(settings.by)
    domains = grouped(values, values.__getitem__)
    pairs = _pairs(settings, domains)
    require_room(len(pairs), sum(len(domains[a]) + len(domains[b]) for a, b in pairs) // len(pairs))
    trainable, testable = (
        set(pool.with_role(role) if role else pool.all)
        for role in (settings.train_role, settings.test_role)
    )
    units, shared = pool.units(), set[int]()
    for source, target in pairs:
        test = pool.take(filter(testable.__contains__, domains[target]), settings.test, "test")
        tested, offered = {units[index] for index in test}, trainable.intersection(domains[source])
        apart = {index for index in offered if units[index] not in tested}
        shared |= offered - apart
        train = pool.take(sorted(apart), settings.train, "training")
        unlabelled = sorted(trainable.intersection(domains[target])) if settings.unlabelled else []
        yield Fold(f"{source} \N{RIGHTWARDS ARROW} {target}", train, test, unlabelled)
    pool.note(_SHARED, len(shared))


def _pairs(settings: Transfer, domains: Collection[str]) -> list[tuple[str, str]]:
    if len(domains) < 2:
        raise Refusal(f"transfer needs at least 2 values of {settings.by}, and found 1.")
    names = sorted(domains, key=natural)
    if settings.pairs is None:
        require_room(len(names) * (len(names) - 1), 0)
        return list(permutations(names, 2))
    pairs = []
    for text in map(str.strip, settings.pairs.split(",")):
        # A value may hold a colon itself.
        cuts = (
            (text[:at].strip(), text[at + 1 :].strip()) for at, c in enumerate(text) if c == ":"
        )
        pair = next((cut for cut in cuts if cut[0] in domains and cut[1] in domains), None)
        if pair is None or pair[0] == pair[1]:
            raise Refusal(
                f"pairs: {text[:100]!r} is not of the form SOURCE:TARGET, with two values of "
                f"{settings.by}. Those are: {', '.join(names[:20])}{', ...' * (len(names) > 20)}."
            )
        pairs.append(pair)
    return list(dict.fromkeys(pairs))
