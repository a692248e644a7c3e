"""Which methods can be tried, and the way from a photo to its answer."""

import time
from contextlib import suppress

from django.core.exceptions import ObjectDoesNotExist
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from rest_framework.exceptions import Throttled

from sightbench.core.errors import Refusal
from sightbench.core.methods.presets import presets
from sightbench.core.pictures.encoder import Order
from sightbench.core.pictures.pixels import NoHeif, stored_size
from sightbench.site.accounts.models import User
from sightbench.site.accounts.rate_limits import limit_rate
from sightbench.site.boards.models import Edition
from sightbench.site.boards.secrecy import has_secrets
from sightbench.site.datasets.renditions import rendition
from sightbench.site.jobs.leases import rows_of
from sightbench.site.jobs.models import Job
from sightbench.site.jobs.queues import enqueue
from sightbench.site.methods.models import Kind
from sightbench.site.runs.entries import best_first, best_named
from sightbench.site.runs.models import Run
from sightbench.site.runs.warm import LONGEST_FIT_S
from sightbench.site.tryouts.models import Photo, Tryout
from sightbench.site.turns import aside

PHOTO_BYTES = 25 * 2**20
RATE = "300/h"
MOST_WAITING = 3  # Of one user's photos.
_SHOWN_PX = 1600
_MOST_CHOICES = 100


def why_not_tried(edition: Edition) -> str | None:
    board = edition.board
    if has_secrets(edition):
        return (
            f"{board} has hidden {board.what_is_hidden}, which a method's answers could give away."
        )
    if board.limits.device != "cpu":
        return f"{board} is judged on a GPU, and photos are answered without one."
    return None


def triable_runs(edition: Edition) -> QuerySet[Run]:
    """The best first."""
    if reason := why_not_tried(edition):
        raise Refusal(reason)
    runs = best_first(edition.runs.runnable().filter(_has_code()))
    quick = runs.filter(figures__fit_s__lte=LONGEST_FIT_S / 2)
    return quick.select_related("version__method", "team")


def run_choices(edition: Edition) -> list[tuple[int, str]]:
    """For a form: the best run under each name."""
    names: dict[str, int] = {}
    for run in triable_runs(edition).defer("log")[:_MOST_CHOICES]:
        names.setdefault(f"{run} ({run.team})" if run.team else str(run), run.pk)
    return [(number, name) for name, number in names.items()]


def _has_code() -> Q:
    """A release holds only the newest version of each built-in."""
    built_in, held = Q(version__kind=Kind.BUILT_IN), Q(version__kind=Kind.CODE)
    for number in {preset.version for preset in presets().values()}:
        names = [name for name, preset in presets().items() if preset.version == number]
        held |= built_in & Q(version__method__name__in=names, version__number=number)
    return held


def chosen_run(edition: Edition, run: int | None = None, method: str = "") -> Run:
    """By its number, or else the best one with that label or method, or else the best of all."""
    runs = triable_runs(edition)
    if run is not None:
        if found := runs.filter(pk=run).first():
            return found
        raise Refusal(f"Run {run} is not one of those that can be tried on {edition.board}.")
    if not (best := runs.first()):
        raise Refusal(f"{edition.board} has no published method that can be tried yet.")
    return best_named(runs, method, "method to try") if method else best


def start_tryout(user: User, run: Run, photo: UploadedFile) -> Tryout:
    if (photo.size or 0) > PHOTO_BYTES:
        raise Refusal(f"The photo is larger than {PHOTO_BYTES // 2**20} MB.")
    if Tryout.objects.filter(author=user).exclude(state=Tryout.State.DONE).count() >= MOST_WAITING:
        raise Throttled(None, f"{MOST_WAITING} of your photos are still waiting for an answer.")
    limit_rate(user, "tryouts", RATE)
    content = photo.read()
    try:
        _as_jpeg(content, 8)
    except NoHeif:
        raise Refusal(
            "This site cannot read HEIF photos, which many phones take. "
            "Save or share it as a JPEG, or take a screenshot of it, and send that."
        ) from None
    except Refusal as refusal:
        raise Refusal(f"The photo cannot be read. {refusal}") from None
    tryout = Tryout(run=run, author=user, queue="tryouts", sender=f"user {user.pk}")
    with transaction.atomic():
        enqueue(tryout)
        Photo.objects.create(tryout=tryout, content=content)
    return tryout


def shown_photo(tryout: Tryout) -> bytes:
    """It is kept with the photo and not among the thumbnails, so that both go within the hour."""
    photos = Photo.objects.filter(tryout=tryout)
    photo = get_object_or_404(photos.defer("content"))
    if not photo.shown:
        photo.shown = _as_jpeg(bytes(photo.content), _SHOWN_PX)
        photos.update(shown=photo.shown)
    return bytes(photo.shown)


def _as_jpeg(content: bytes, longest_side: int) -> bytes:
    return rendition(content, Order(*stored_size(content), [None], longest_side, is_raw=True))


def wait_for(job: Job, seconds: float) -> None:
    """Refresh it once it is done, or the time is up."""
    started = time.monotonic()
    pending = rows_of(job).exclude(state=Job.State.DONE)
    while (waited := time.monotonic() - started) < seconds and pending.exists():
        with aside():
            time.sleep(0.004 + waited / 20)
    with suppress(ObjectDoesNotExist):  # Another tab has ended it.
        job.refresh_from_db()
