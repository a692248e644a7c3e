"""Links that sign a person in once, so that a new site needs no fixed password."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from sightbench.accounts.models import User
from sightbench.accounts.people import add_user


def maintainer_sign_in_path() -> str:
    """For the site's first maintainer, who is created if there is none."""
    user = User.objects.filter(role=User.Role.MAINTAINER, is_active=True).order_by("pk").first()
    return _path(user or add_user("maintainer", User.Role.MAINTAINER))


def sign_in_link(user: User) -> str:
    """Only a path, where the site does not know its own address."""
    return settings.SITE_URL + _path(user)


def _path(user: User) -> str:
    token = default_token_generator.make_token(user)
    # With this app's addresses alone, a command need not import every view of the site.
    return reverse("sign-in-link", "sightbench.accounts.urls", args=[user.pk, token])


def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    # The token covers the time of the last sign-in, so using it spends it.
    if user is None or not default_token_generator.check_token(user, token):
        raise PermissionDenied("This link has been used or has expired.")
    login(request, user)
    return redirect("home")
