from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from sightbench.core.errors import Refusal, look_up, unknown
from sightbench.core.names import NAME_LENGTH
from sightbench.core.options.boards import SECRET_DAILY_QUOTA
from sightbench.core.protocols import parse_settings
from sightbench.core.protocols.selection import Selected, select
from sightbench.core.scorings import Scorer, Scoring
from sightbench.core.split import Drawn, ListedFold, Split
from sightbench.core.tasks import TASKS
from sightbench.core.tasks.metric import Metric
from sightbench.site.accounts.roles import Viewer, is_maintainer
from sightbench.site.boards import splits
from sightbench.site.boards.audiences import shown_to
from sightbench.site.datasets.models import Dataset, Version
from sightbench.site.datasets.models.dataset import organised_by
from sightbench.site.storage.fields import BlobField
from sightbench_judge.limits import Limits

if TYPE_CHECKING:  # It loads NumPy, which most commands do without.
    from sightbench.core.tasks.task import Task


class Phase(models.Model):
    """Who may enter and when. It says nothing of what is measured, which is a board's matter.

    A submission names the phase whose quota it spends, and a run those whose final entry it is.
    """

    closes_at = models.DateTimeField(null=True, blank=True)
    daily_quota = models.PositiveIntegerField(null=True, blank=True)  # Submissions per team.
    total_quota = models.PositiveIntegerField(null=True, blank=True)
    final_at = models.DateTimeField(null=True, blank=True)  # When its private scores came out.

    def __str__(self) -> str:
        return f"phase {self.pk}"

    @property
    def is_closed(self) -> bool:
        return self.closes_at is not None and self.closes_at <= timezone.now()

    def runs_a_day(self, has_secrets: bool) -> int | None:
        """Each run on hidden pictures can tell its team a little, so their number is never open."""
        return SECRET_DAILY_QUOTA if self.daily_quota is None and has_secrets else self.daily_quota


class Boards(models.QuerySet["Board"]):
    def visible_to(self, viewer: Viewer) -> Self:
        if is_maintainer(viewer):
            return self
        return self.filter(shown_to(viewer) | organised_by(viewer, "dataset"))

    def managed_by(self, viewer: Viewer) -> Self:
        return self if is_maintainer(viewer) else self.filter(organised_by(viewer, "dataset"))

    def listed_for(self, viewer: Viewer) -> Self:
        """An unlisted board is still listed for those who manage it."""
        return self.visible_to(viewer).filter(listed=True) | self.managed_by(viewer)

    def without_variants(self) -> Self:
        """Leaves out those that sweeps made, and keeps any that an organiser has unlisted."""
        return self.filter(variant__isnull=True)

    def named(self, name: str) -> "Board":
        if board := self.filter(name=name).first():
            return board
        raise unknown("board", name, self.values_list("name", flat=True))


class Ranked(models.Model):
    """An edition ranks by one metric for good. Its board has that of its newest."""

    rank_by = models.CharField(max_length=40, blank=True, default="")
    scorer = models.JSONField(null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def scoring(self) -> Scoring:
        board = self.board if isinstance(self, Edition) else cast("Board", self)
        return Scoring(board.task, self.rank_by, msgspec.convert(self.scorer, Scorer | None))

    @property
    def metric(self) -> Metric:
        """A row's `ranked_by` says where accuracy had to stand in."""
        return self.scoring.metric


class Board(Ranked):
    """What is measured, and how."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    description = models.TextField(blank=True)
    dataset = models.ForeignKey(Dataset, on_delete=models.PROTECT, related_name="boards")
    task = models.CharField(max_length=20)
    protocol = models.CharField(max_length=20)
    settings = models.JSONField()
    where = models.JSONField(default=dict, blank=True)
    label_from = models.CharField(max_length=255, blank=True)
    folds_file = BlobField(blank=True)  # What the file of a `listed` board says.
    limit_values = models.JSONField()
    hidden = models.BooleanField(default=False)
    hidden_labels = models.BooleanField(default=False)  # It is hidden, but hands out test pixels.
    id_secret = models.CharField(max_length=64, blank=True)  # Of those pictures' ids.
    private_share = models.FloatField(default=0)  # Of the test images, kept for the final ranking.
    no_pretrained = models.BooleanField(default=False)
    no_extra_data = models.BooleanField(default=False)
    phase = models.OneToOneField(Phase, on_delete=models.PROTECT, related_name="board")  # Its own.
    listed = models.BooleanField(default=True)  # A sweep makes unlisted boards.
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Boards.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("board", args=[self.name])

    @property
    def edition(self) -> "Edition":
        return self.editions.ready().select_related("version").latest("number")

    def lock(self) -> None:
        """Until the transaction ends, no one else enters, moves or closes it."""
        both = Board.objects.select_related("phase").select_for_update(no_key=True)
        self.refresh_from_db(from_queryset=both)

    @property
    def is_sealed(self) -> bool:
        """Whether it has a private part whose scores are not out yet."""
        return bool(self.private_share) and self.phase.final_at is None

    @property
    def definition(self) -> "Task":
        return TASKS[self.task]

    @property
    def limits(self) -> Limits:
        return msgspec.convert(self.limit_values, Limits)

    @property
    def what_is_hidden(self) -> str:
        """For a sentence about a board that has secrets."""
        return "labels" if self.hidden_labels else "images"

    @property
    def protocol_summary(self) -> str:
        where = " and ".join(
            f"{key} is {text.replace(',', ' or ')}" for key, text in self.where.items()
        )
        settings = parse_settings(self.protocol, self.settings)
        held_out = f"{settings.unknown:,} {'class is' if settings.unknown == 1 else 'classes are'}"
        return (
            settings.summary
            + f" {held_out} held out of training, where abstaining is right."
            * bool(settings.unknown)
            + f" Only images whose {where}." * bool(where)
            + f" An image's class is its {self.label_from}." * bool(self.label_from)
        )

    @cached_property
    def listed_folds(self) -> list[ListedFold]:
        return splits.load_listed(self.folds_file) if self.folds_file else []

    def require_own_labels(self) -> None:
        """Before one of its classes is written to the dataset as a label."""
        if self.label_from:
            raise Refusal(
                f"The classes of {self} come from the attribute {self.label_from}. Change that in "
                "the dataset's draft."
            )

    def select(self, version: Version) -> Selected:
        task = look_up("task", self.task, TASKS)
        return select(task, version.vetted_samples, self.where, self.label_from, self.listed_folds)


class Editions(models.QuerySet["Edition"]):
    def ready(self) -> Self:
        return self.filter(is_ready=True)

    def current(self) -> Self:
        """Each board's newest that is ready."""
        later = Edition.objects.ready().filter(
            board=models.OuterRef("board"), number__gt=models.OuterRef("number")
        )
        return self.ready().filter(~models.Exists(later))


class Edition(Ranked):
    """A board on one dataset version, with one metric. Results never mix editions."""

    board = models.ForeignKey(Board, on_delete=models.CASCADE, related_name="editions")
    number = models.PositiveIntegerField()
    version = models.ForeignKey(Version, on_delete=models.PROTECT, related_name="editions")
    scorer_version = models.PositiveIntegerField()
    folds = BlobField()
    fold_sizes = models.JSONField()  # [{"name", "train", "test"}]
    notes = models.JSONField()
    ranks_times = models.BooleanField(default=True)  # False where `fit` is shown test images.
    # Papers cite these, so they are recorded and never worked out again.
    dataset_hash = models.CharField(max_length=64)
    folds_hash = models.CharField(max_length=64)
    # A hidden board's test images that had been public. None where it is too old to tell.
    were_public = models.PositiveIntegerField(null=True, blank=True, default=0)
    is_ready = models.BooleanField(default=True)  # False while a move still carries runs to it.
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Editions.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("board", "number", name="one_edition_per_number")]

    def __str__(self) -> str:
        return f"{self.board} #{self.number}"

    @property
    def split(self) -> Split:
        return splits.load(self.folds)

    @property
    def drawn(self) -> Drawn:
        """As its split has it, for pages that do not load that."""
        return parse_settings(self.board.protocol, self.board.settings).drawn
