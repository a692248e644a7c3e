from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from sightbench.site.accounts import people, tokens
from sightbench.site.accounts.models import User
from sightbench.site.accounts.roles import is_maintainer
from sightbench.site.pages.forms import accounts
from sightbench.site.runs.suspensions import change_standing
from sightbench.site.web.forms import cleaned, refusal_on
from sightbench.site.web.guards import maintainers_only, signed_in

_NEW_TOKEN = "new_token"


@login_required
@never_cache
def account_page(request: HttpRequest) -> HttpResponse:
    secret = request.COOKIES.get(_NEW_TOKEN, "")
    context = {
        "new_token": secret if secret and tokens.is_token_of(signed_in(request), secret) else "",
        "token_form": accounts.TokenForm(prefix="token"),
    }
    response = render(request, "accounts/account.html", context)
    if secret:
        response.delete_cookie(_NEW_TOKEN, path=request.path)
    return response


@login_required
@require_POST
def issue_token(request: HttpRequest) -> HttpResponse:
    name = cleaned(accounts.TokenForm(request.POST, prefix="token"))["name"]
    _, secret = tokens.issue_token(signed_in(request), name)
    response = redirect("account")
    # A cookie takes it to the page, since a session would put it in the database.
    response.set_cookie(
        _NEW_TOKEN,
        secret,
        max_age=60,
        path=response.url,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response


@login_required
@require_POST
def revoke_token(request: HttpRequest, number: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@maintainers_only
def people_page(request: HttpRequest) -> HttpResponse:
    page = Paginator(people.everyone(), 50).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"page": page})


@maintainers_only
def person_page(request: HttpRequest, number: int) -> HttpResponse:
    person = get_object_or_404(User, pk=number)
    form = accounts.AccountChangeForm(initial={"role": person.role})
    if request.method == "POST":
        form = accounts.AccountChangeForm(request.POST)
        if form.is_valid():
            with refusal_on(form):
                change_standing(person, **form.cleaned_data)
                state = person.role if person.is_active else "suspended"
                messages.success(request, f"{person} is now: {state}, in the team {person.team}.")
                has_stepped_down = person == request.user and not is_maintainer(person)
                return redirect("home" if has_stepped_down else "people")
        person.refresh_from_db()
    context = {"person": person, "form": form, "role": form["role"].value() or person.role}
    context["is_only_maintainer"] = people.is_only_maintainer(person)
    return render(request, "accounts/person.html", context, status=400 if form.errors else 200)


def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    # The token covers the time of the last sign-in, so using it spends it.
    if user is None or not default_token_generator.check_token(user, token):
        raise PermissionDenied("This link has been used or has expired.")
    login(request, user)
    return redirect("home")
