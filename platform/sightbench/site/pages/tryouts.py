from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from sightbench.core.errors import Refusal
from sightbench.site.boards.models import Edition
from sightbench.site.tryouts import photos
from sightbench.site.web.guards import signed_in
from sightbench.site.web.lookups import find_edition, own_tryout


class TryoutForm(forms.Form):
    run = forms.TypedChoiceField(label="Method", coerce=int)
    photo = forms.FileField(
        widget=forms.FileInput({"accept": "image/*"}),
        help_text="Choose an image or, on a phone, take one. Only you see it, and it is deleted "
        "after an hour.",
    )

    def __init__(self, edition: Edition, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        field: Any = self.fields["run"]
        field.choices = photos.run_choices(edition)
        self.has_methods = bool(field.choices)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def try_photo(request: HttpRequest, name: str) -> HttpResponse:
    edition, posted = find_edition(request.user, name), request.method == "POST"
    form = TryoutForm(edition, *((request.POST, request.FILES) if posted else ()))
    if form.is_valid():
        try:
            run = photos.chosen_run(edition, form.cleaned_data["run"])
            tryout = photos.start_tryout(signed_in(request), run, form.cleaned_data["photo"])
        except Refusal as refusal:
            form.add_error("photo", str(refusal))
        else:
            photos.wait_for(tryout, 0.5)
            return redirect(tryout)
    context = {"board": edition.board, "form": form}
    return render(request, "tryouts/page.html", context, status=400 if posted else 200)


@login_required
@require_safe
def tryout_page(request: HttpRequest, number: int) -> HttpResponse:
    tryout = own_tryout(signed_in(request), number)
    board = tryout.run.edition.board
    context: dict[str, Any] = {"board": board, "tryout": tryout}
    if not photos.why_not_tried(edition := board.edition):
        context["form"] = TryoutForm(edition, initial={"run": tryout.run_id})
    if tryout.width and tryout.height:
        context["overlay"] = board.definition.draw(tryout.width, tryout.height, tryout.answer)
        scores = board.definition.tried(tryout.answer).get("scores") or {}
        context["scores"] = list(scores.items())[:5]
    return render(request, "tryouts/page.html", context)


@login_required
@require_safe
@never_cache
def tryout_picture(request: HttpRequest, number: int) -> HttpResponse:
    tryout = own_tryout(signed_in(request), number)
    return HttpResponse(photos.shown_photo(tryout), content_type="image/jpeg")
