from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from sightbench.core.errors import Refusal
from sightbench.site.datasets import drafts
from sightbench.site.datasets.copies import start_search
from sightbench.site.datasets.differences import (
    differences_between,
    draft_differences,
    tally,
    version_differences,
)
from sightbench.site.datasets.drafts import relabel_shown
from sightbench.site.datasets.galleries import Filter
from sightbench.site.datasets.merge import in_words
from sightbench.site.datasets.versions import restorable, restore_version
from sightbench.site.pages.datasets import render_version
from sightbench.site.pages.forms.drafts import BulkForm, ReviewForm
from sightbench.site.pages.galleries import gallery_context
from sightbench.site.web.forms import cleaned, refusal_as_message
from sightbench.site.web.guards import (
    board_managers_only,
    dataset_managers_only,
    signed_in,
)
from sightbench.site.web.lookups import board_sample, find_dataset, find_version


@dataset_managers_only
def draft_page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = find_dataset(request.user, name)
    if request.method == "POST":
        with refusal_as_message(request):
            form, wanted = BulkForm(request.POST), Filter.from_query(request.GET)
            cleaned(form)
            paths = request.POST.getlist("path")
            if request.POST.get("scope") == "filter":
                paths = drafts.matching_paths(dataset, wanted)
                if form.cleaned_data["count"] not in (None, len(paths)):
                    raise Refusal(
                        f"The filter has come to match {len(paths):,} images since you opened the "
                        "page, so nothing was changed."
                    )
            change = form.change(only=wanted.label or None)
            edit = drafts.add_edit(dataset, change, paths, signed_in(request))
            messages.success(request, f"{edit.with_count}.")
        return redirect(request.get_full_path())
    context = gallery_context(drafts.draft_gallery(dataset), request)
    context |= {"form": BulkForm(), "edit_count": drafts.draft_edits(dataset).count()}
    return render_version(request, "drafts/page.html", dataset.latest, context)


@dataset_managers_only
def classes_page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = find_dataset(request.user, name)
    if request.method == "POST":
        with refusal_as_message(request):
            old, new = request.POST.getlist("class"), request.POST.get("name", "")
            edits = drafts.rename_classes(dataset, old, new, signed_in(request))
            messages.success(request, " ".join(f"{edit.with_count}." for edit in edits))
        return redirect(request.get_full_path())
    gallery = drafts.draft_gallery(dataset)
    counts = [(label, len(members)) for label, members in gallery.classes.items()]
    context = {
        "gallery": gallery,
        "page": Paginator(counts, 500).get_page(request.GET.get("page")),
        "edit_count": drafts.draft_edits(dataset).count(),
    }
    return render_version(request, "drafts/classes.html", dataset.latest, context)


@dataset_managers_only
def review_page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = find_dataset(request.user, name)
    if request.method == "POST":
        with refusal_as_message(request):
            given = cleaned(ReviewForm(request.POST))
            version = drafts.publish(dataset, given["note"], signed_in(request), given["edits"])
            start_search(version)
            messages.success(request, f"Published version {version.number}.")
            return redirect("version-changes", name, version.number)
    edits, differences = list(drafts.draft_edits(dataset)), draft_differences(dataset)
    context = {
        "edits": edits,
        "edit_count": len(edits),
        "tally": tally(differences),
        "page": Paginator(differences, 50).get_page(request.GET.get("page")),
        "earlier": dataset.latest,
    }
    return render_version(request, "drafts/review.html", dataset.latest, context)


@dataset_managers_only
@require_POST
def undo(request: HttpRequest, name: str, number: int) -> HttpResponse:
    with refusal_as_message(request):
        drafts.undo(find_dataset(request.user, name), number)
        messages.success(request, "The edit is undone.")
    return redirect("draft-review", name)


@dataset_managers_only
def discard_page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = find_dataset(request.user, name)
    if request.method == "POST":
        with refusal_as_message(request):
            drafts.discard(dataset, cleaned(ReviewForm(request.POST))["edits"])
            messages.success(request, "The draft is discarded.")
            return redirect("draft", name)
    context = {"edits": drafts.draft_edits(dataset)}
    return render_version(request, "drafts/discard.html", dataset.latest, context)


@dataset_managers_only
def restore_page(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = find_version(request.user, name, number)
    dataset = version.dataset
    if request.method == "POST":
        with refusal_as_message(request), transaction.atomic():
            dataset.lock()
            if request.POST.get("latest") != str(dataset.latest.number):
                raise Refusal(
                    f"{dataset.latest} was made after you opened the page, so nothing was restored."
                )
            restored = restore_version(dataset, number, signed_in(request))
            messages.success(request, f"Restored version {number}, as version {restored.number}.")
            return redirect("version-changes", name, restored.number)
    differences = differences_between(dataset.latest, version)
    context = {
        "tally": tally(differences),
        "page": Paginator(differences, 50).get_page(request.GET.get("page")),
        "earlier": dataset.latest,
    }
    try:
        restorable(dataset, number)
    except Refusal as obstacle:
        context["obstacle"] = obstacle
    return render_version(request, "drafts/restore.html", version, context)


@dataset_managers_only
def changes_page(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = find_version(request.user, name, number)
    differences = version_differences(version)
    boards = version.dataset.boards.without_variants()
    context = {
        "edits": drafts.version_edits(version),
        "counted": version.import_report and in_words(version.import_report),
        "tally": tally(differences),
        "page": Paginator(differences, 50).get_page(request.GET.get("page")),
        "earlier": version.dataset.versions.filter(number=number - 1).first(),
        "behind": [board for board in boards if board.edition.version.number < number],
    }
    return render_version(request, "drafts/changes.html", version, context)


@board_managers_only
@require_POST
def relabel(request: HttpRequest, name: str, number: int, position: int) -> HttpResponse:
    """One click, from wherever a board's picture is shown."""
    edition, sample = board_sample(request.user, name, number, position)
    dataset = edition.board.dataset
    try:
        edition.board.require_own_labels()
        edit = relabel_shown(dataset, sample, request.POST.get("label", ""), signed_in(request))
        level, text = messages.SUCCESS, f"{edit}, in the draft of {dataset}."
    except Refusal as refusal:
        level, text = messages.ERROR, str(refusal)
    if request.headers.get("HX-Request"):
        context = {"text": text, "done": level == messages.SUCCESS, "dataset": dataset}
        return render(request, "drafts/relabelled.html", context)
    messages.add_message(request, level, text)
    back = request.POST.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(back, None) and back.startswith("/")
    return redirect(back if is_ours else dataset)
