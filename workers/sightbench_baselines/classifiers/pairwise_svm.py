import warnings
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray
from sklearn.svm import SVC

from sightbench_baselines.classifiers import Classes
from sightbench_baselines.interface import Vector
from sightbench_baselines.jit import compiled
from sightbench_baselines.parameters import Positive, checked

_GROUP = 32  # libsvm gets two groups of so many classes at a time, which bounds its memory.
_MOST_TABULATED = 2048  # Up to so many examples, one matrix product gives it their kernel.
_MOST_WEIGHTS = 2**23  # Past this, duels are scored from the support vectors if that is smaller.


@compiled("i8(f4[:, ::1], f4[:, ::1], f4[::1], i8[::1])")
def _most_wins(biases: Vector, table: Vector, vector: Vector, starts: Classes) -> int:
    """The class that wins most of its duels, the first among equals, as libsvm has it.

    Only a class with the fewest losses so far plays on. Once it has met every other, none can
    overtake it, and that takes a few duels for each class instead of one for each pair.

    Without `starts`, `table` has a row of weights for each pair. With them it holds the duals,
    `vector` the products with the support vectors, and each class's part begins at its start.
    """
    count = len(biases)
    losses, met = np.zeros(count, np.int32), np.zeros(count, np.int32)
    allowed = 0
    while True:
        for player in range(count):
            while losses[player] <= allowed and met[player] < count - 1:
                other = (player + 1 + met[player]) % count
                first, second = min(player, other), max(player, other)
                score = biases[first, second]
                if len(starts):
                    for own, opponent in ((first, second), (second, first)):
                        for i in range(starts[own], starts[own + 1]):
                            score += table[opponent, i] * vector[i]
                else:
                    pair = first * (2 * count - first - 3) // 2 + second - 1
                    for i in range(len(vector)):
                        score += table[pair, i] * vector[i]
                losses[player] += (score > 0) != (player == first)
                met[player] += 1
            if losses[player] <= allowed:
                return player
        allowed += 1


class PairwiseSvm:
    """Linear, one against one."""

    @checked
    def __init__(self, *, c: Positive = 1) -> None:
        self._c = c

    def fit(self, vectors: Vector, classes: Classes) -> None:
        order = classes.argsort(kind="stable")
        vectors, classes, count = vectors[order], classes[order], classes.max() + 1
        # Each example's coefficient in its class's duel with each other class.
        self._table = np.zeros((count, len(vectors)), np.float32)
        self._biases = np.zeros((count, count), np.float32)
        groups = classes // _GROUP
        for two in combinations(range(max(2, groups[-1] + 1)), 2):
            self._solve(vectors, classes, np.flatnonzero(np.isin(groups, two)))
        used = self._table.any(axis=0)
        self._table, self._support = self._table.compress(used, axis=1), vectors[used]
        self._starts = np.searchsorted(classes[used], np.arange(count + 1))
        weights = count * (count - 1) // 2 * vectors.shape[1]
        if weights <= max(_MOST_WEIGHTS, self._table.size + self._support.size):
            self._table = _weights(self._table, self._support, self._starts)
            self._starts = self._starts[:0]

    def __call__(self, vector: Vector) -> int:
        if len(self._starts):
            vector = self._support @ vector
        return _most_wins(self._biases, self._table, vector, self._starts)

    def _solve(self, vectors: Vector, classes: Classes, rows: NDArray[np.intp]) -> None:
        """Every duel among the classes of these rows."""
        given, tabulated = vectors[rows].astype(np.float64), len(rows) <= _MOST_TABULATED
        model = SVC(kernel="precomputed" if tabulated else "linear", C=self._c)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of small classes.
            model.fit(given @ given.T if tabulated else given, classes[rows])
        members, support = model.classes_, rows[model.support_]
        sign = -1 if len(members) == 2 else 1  # scikit-learn reverses the sign for two classes.
        # libsvm lists an example's opponents in order, without its own class.
        places = np.arange(len(members) - 1)[:, None]
        opponents = members[places + (members[places] >= classes[support])]
        self._table[opponents, support] = sign * model.dual_coef_
        firsts, seconds = np.triu_indices(len(members), 1)
        self._biases[members[firsts], members[seconds]] = sign * model.intercept_


def _weights(duals: Vector, support: Vector, starts: Classes) -> Vector:
    """A row for each pair of classes, in libsvm's order."""
    rows = []
    for first, (start, end) in enumerate(pairwise(starts[:-1])):
        own = duals[first + 1 :, start:end] @ support[start:end]
        theirs = duals[first, end:, None] * support[end:]
        rows.append(own + np.add.reduceat(theirs, starts[first + 1 : -1] - end))
    return np.concatenate(rows)
