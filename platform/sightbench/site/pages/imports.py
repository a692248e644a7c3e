from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from sightbench.core import limits
from sightbench.core.errors import Refusal
from sightbench.core.formats import FORMATS, WRITERS
from sightbench.core.options.imports import stated
from sightbench.core.protocols.pool import grouped
from sightbench.core.samples import Sample
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.datasets import uploads
from sightbench.site.datasets.merge import in_words
from sightbench.site.datasets.models import Dataset, Upload
from sightbench.site.datasets.models.upload import KEPT_FOR
from sightbench.site.pages.forms.imports import (
    ExportForm,
    FirstBoxForm,
    ImportOptionsForm,
    RereadForm,
    UploadForm,
)
from sightbench.site.web.downloads import export_response, preview_picture
from sightbench.site.web.forms import cleaned, refusal_as_message
from sightbench.site.web.guards import (
    organisers_only,
    signed_in,
)
from sightbench.site.web.lookups import own_upload

_PER_PAGE = 48


@organisers_only
def new_import(request: HttpRequest) -> HttpResponse:
    form = UploadForm(initial={"name": request.GET.get("dataset", "")})
    by_script = request.get_preferred_type(["text/html", "application/json"]) == "application/json"
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
        try:
            url = uploads.start(signed_in(request), **cleaned(form)).get_absolute_url()
            return JsonResponse({"url": url}) if by_script else redirect(url)
        except Refusal as refusal:
            if by_script:
                return JsonResponse({"detail": str(refusal)}, status=400)
            if not form.errors:
                form.add_error(None, str(refusal))
    recent = Upload.objects.visible_to(request.user).select_related("author")
    context = {
        "form": form,
        "uploads": recent.defer("skipped", "left_out")[:20],
        "most_bytes": limits.UPLOAD_BYTES,
        "too_large": uploads.too_large(),
        "kept_days": KEPT_FOR.days,
    }
    return render(request, "imports/new.html", context, status=400 if form.errors else 200)


@organisers_only
def import_page(request: HttpRequest, number: int) -> HttpResponse:
    upload = own_upload(request.user, number)
    if request.headers.get("HX-Request"):
        if upload.is_done:
            return HttpResponseClientRefresh()
        return render(request, "imports/progress.html", {"job": upload})
    if upload.version:
        report = upload.version.import_report
        counted = f" {in_words(report)}" if report and upload.version.number > 1 else ""
        messages.success(request, f"{upload} is imported, as {upload.version}.{counted}")
        return redirect(upload.version.dataset)
    context: dict[str, Any] = {"upload": upload, "form": _options_form(upload)}
    if upload.status == Upload.Status.PREVIEW:
        context |= _preview(request, upload)
    return render(request, "imports/page.html", context)


@organisers_only
@require_POST
def change_import(request: HttpRequest, number: int, action: str) -> HttpResponse:
    """Whichever form is sent, the ticks of the page come with it."""
    upload, given = own_upload(request.user, number), request.POST
    with refusal_as_message(request):
        ticked, keep = set(given.getlist("ticked")), set(given.getlist("keep"))
        if ticked != keep:
            uploads.review(upload, leave_out=ticked - keep, keep=keep - ticked)
        with uploads.waiting(upload):
            _act(upload, action, given)
    if given.get("page", "").isdecimal():
        return redirect(f"{upload.get_absolute_url()}?page={given['page']}#pictures")
    return redirect(upload)


def _act(upload: Upload, action: str, given: QueryDict) -> None:
    if action == "options":
        cleaned(form := _options_form(upload, given))
        options = form.edits
        if options.get("annotate", "track") != "track":
            options["first_boxes"] = {}
        uploads.read_again(upload, **options)
    elif action == "pattern":
        uploads.read_again(upload, pattern=cleaned(ImportOptionsForm(given))["pattern"])
    elif action == "box":
        video, *box = cleaned(FirstBoxForm(given)).values()
        uploads.read_again(upload, first_boxes=upload.chosen.first_boxes | {video: tuple(box)})
    elif "confirm" in given:
        if given.get("manifest", upload.manifest) != upload.manifest:
            raise Refusal(f"{upload} has been read another way since. Review it again.")
        uploads.confirm(upload, "overwrite_edits" in given)


def _options_form(upload: Upload, posted: QueryDict | None = None) -> RereadForm:
    return RereadForm(posted, initial=asdict(upload.chosen))


@organisers_only
def discard_page(request: HttpRequest, number: int) -> HttpResponse:
    upload = own_upload(request.user, number)
    if request.method == "POST":
        upload.delete()
        messages.success(request, f"{upload} is discarded.")
        return redirect("new-import")
    return render(request, "imports/discard.html", {"upload": upload})


import_picture = organisers_only(preview_picture)


@login_required
def export_page(request: HttpRequest, name: str) -> HttpResponseBase:
    user = signed_in(request)
    if "format" in request.GET:
        return export_response(user, name, **cleaned(ExportForm(request.GET)))
    dataset = get_object_or_404(Dataset.objects.visible_to(user), name=name)
    boards = dataset.boards.listed_for(user).without_variants()
    context = {
        "dataset": dataset,
        "formats": WRITERS,
        "numbers": range(dataset.latest.number, 0, -1),
        "boards": [board for board in boards if shows_details(board.edition, user)],
    }
    return render(request, "datasets/export.html", context)


def _preview(request: HttpRequest, upload: Upload) -> dict[str, Any]:
    # Frames are reviewed in order. Of other images, the first page shows as many classes as it can.
    samples = upload.samples if upload.covers else _classes_in_turn(upload.samples)
    boxes = upload.chosen.first_boxes
    counts = uploads.preview(upload)
    return counts | {
        # As pairs, since a template would take a class named "items" for the method.
        **{key: list(counts[key].items()) for key in ("classes", "roles")},
        "attributes": [(name, list(each.items())) for name, each in counts["attributes"].items()],
        "example": next(iter(upload.covers or samples), None),
        "title": FORMATS[upload.format].title,
        "existing": Dataset.objects.filter(name=upload.name).first(),
        "page": Paginator(samples, _PER_PAGE).get_page(request.GET.get("page")),
        "left_out": set(upload.left_out) & {sample.path for sample in samples},
        "options": stated(upload.chosen),
        "covers": [
            (cover, zip(("x0", "y0", "x1", "y1"), map(round, box), strict=True))
            for cover in upload.covers
            for box in [boxes.get(cover.path) or (0, 0, cover.width, cover.height)]
        ],
    }


def _classes_in_turn(samples: Sequence[Sample]) -> list[Sample]:
    classes = grouped(range(len(samples)), lambda at: tuple(samples[at].labels[:1]))
    turns = sorted((turn, at) for members in classes.values() for turn, at in enumerate(members))
    return [samples[at] for _, at in turns]
