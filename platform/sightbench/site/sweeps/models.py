from typing import Self

import msgspec
from django.db import models
from django.urls import reverse

from sightbench.core.options import options_of
from sightbench.core.protocols import PROTOCOLS
from sightbench.site.accounts.models import Team
from sightbench.site.accounts.roles import Viewer, is_maintainer, team_id
from sightbench.site.boards.audiences import shown_to
from sightbench.site.boards.models import Board, Edition
from sightbench.site.datasets.models.dataset import organised_by
from sightbench.site.runs.models import Run
from sightbench.site.sweeps.grids import Axis, size_of


class Sweeps(models.QuerySet["Sweep"]):
    def managed_by(self, viewer: Viewer) -> Self:
        if is_maintainer(viewer):
            return self
        own = models.Q(team__in=[team_id(viewer)]) & shown_to(viewer, "edition__board__")
        return self.filter(own | organised_by(viewer, "edition__board__dataset"))


class Sweep(models.Model):
    """A grid of unpublished runs, on a board and on variants of it."""

    edition = models.ForeignKey(Edition, on_delete=models.CASCADE, related_name="sweeps")
    # Only a researcher's sweep has one. The others are for those who manage the board.
    team = models.ForeignKey(Team, null=True, blank=True, on_delete=models.PROTECT)
    axis_values = models.JSONField()
    published = models.BooleanField(default=False)  # See `publication`.
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Sweeps.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        methods, *others = self.axes
        varied = [axis.name for axis in others if len(axis.values) > 1]
        return " by ".join([", ".join(methods.texts), *varied])

    def get_absolute_url(self) -> str:
        return reverse("sweep", args=[self.pk])

    @property
    def axes(self) -> list[Axis]:
        return msgspec.convert(self.axis_values, list[Axis])

    @property
    def meanings(self) -> dict[str, str]:
        """Of the protocol settings that it names."""
        options = options_of(PROTOCOLS[self.edition.board.protocol].settings)
        named = {axis.name for axis in self.axes if axis.kind == "setting"}
        return {each.name: each.title for each in options if each.name in named and each.title}

    @property
    def size(self) -> int:
        return size_of(self.axes)

    @property
    def unfinished_runs(self) -> models.QuerySet[Run]:
        return Run.objects.filter(cells__sweep=self).exclude(state=Run.State.DONE)


class Variant(models.Model):
    """A board that a sweep made. It shows only while `base` does, and is deleted with it."""

    board = models.OneToOneField(Board, on_delete=models.CASCADE, related_name="variant")
    # Never itself a variant.
    base = models.ForeignKey(Board, on_delete=models.CASCADE, related_name="variants")

    def __str__(self) -> str:
        return f"a variant of {self.base}"


class Cell(models.Model):
    """The run at one point of the grid. An interrupted command leaves its later points none."""

    sweep = models.ForeignKey(Sweep, on_delete=models.CASCADE, related_name="cells")
    position = models.PositiveSmallIntegerField()
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="cells")

    class Meta:
        constraints = [models.UniqueConstraint("sweep", "position", name="one_cell_per_position")]

    def __str__(self) -> str:
        return f"cell {self.position} of sweep {self.sweep_id}"
