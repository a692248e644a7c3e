"""Takes a browser that is refused back to the page that it came from, with the cause.

There `static/js/forms.js` puts back what was typed. Other callers get the refusal as it is.
"""

import json
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import is_valid_path
from django.utils.deprecation import MiddlewareMixin
from django.utils.encoding import escape_uri_path
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.csrf import csrf_failure
from django_htmx.http import HttpResponseClientRedirect

_LONGEST_CAUSE = 1000  # It travels in a cookie.
_GONE = "That is no longer there, so nothing was changed."


class WayBackMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if request.method == "POST" and isinstance(error, PermissionDenied):
            return _back(request, str(error) or "Your account may not do that.")
        if request.method == "POST" and isinstance(error, Http404):
            return _back(request, _GONE)
        if isinstance(error, Http404) and request.path != "/" and _is_waiting(request, _GONE):
            return HttpResponseRedirect(_page_above(request.path))  # The form's page went too.
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        status, is_api = response.status_code, request.path.startswith("/api/")
        if status == 405 and request.method == "GET" and not is_api and is_browsing(request):
            return HttpResponseRedirect(_page_above(request.path))
        if response.get("Location", "").startswith(f"{settings.LOGIN_URL}?next="):
            return _to_sign_in(request) or response
        if status >= 400 and is_browsing(request) and (cause := _cause(response)):
            if status == 401:
                cause = "Sign in first."
            return _back(request, cause) or response
        return response


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    cause = "That form had expired, so nothing was changed. Send it once more."
    return _back(request, cause) or csrf_failure(request, reason)


def is_browsing(request: HttpRequest) -> bool:
    """Whether the answer will fill the window. Over plain HTTP, browsers send only `Accept`."""
    wants_page = request.headers.get("Accept", "").startswith("text/html")
    return wants_page and request.headers.get("Sec-Fetch-Dest", "document") == "document"


def _came_from(request: HttpRequest) -> str:
    address = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(address, request.get_host()):
        return ""
    place = urlsplit(address)._replace(scheme="", netloc="").geturl()
    return place if url_has_allowed_host_and_scheme(place, None) else ""


def _back(request: HttpRequest, cause: str) -> HttpResponse | None:
    if not (is_browsing(request) and (page := _came_from(request))):
        return None
    # The page to go back to may be refused too. Then the first cause has yet to be shown.
    if request.method == "GET" and (
        page == request.get_full_path() or len(messages.get_messages(request))
    ):
        return None
    messages.error(request, cause[:_LONGEST_CAUSE])
    return HttpResponseRedirect(page, status=303)


def _is_waiting(request: HttpRequest, cause: str) -> bool:
    waiting: Any = messages.get_messages(request)
    found = cause in map(str, waiting)
    waiting.used = False  # Or they would count as shown.
    return found and is_browsing(request)


def _to_sign_in(request: HttpRequest) -> HttpResponse | None:
    """Signing in then leads to the page, and not to the address that its form was sent to."""
    is_part = "HX-Request" in request.headers
    is_form = request.method == "POST" and is_browsing(request)
    if not (is_form or is_part) or request.path.startswith("/accounts/"):
        return None
    if not (page := _came_from(request)):
        return None
    messages.error(request, "You are no longer signed in, so nothing was changed.")
    sign_in = redirect_to_login(page)
    return HttpResponseClientRedirect(sign_in.url) if is_part else sign_in


def _page_above(path: str) -> str:
    """For an address that is gone, or that only takes forms, such as /runs/7/withdraw/."""
    while path := path.rstrip("/").rpartition("/")[0]:
        if is_valid_path(f"{path}/"):
            break
    return escape_uri_path(f"{path}/")


def _cause(response: HttpResponse) -> str:
    """What an error page or the API says. A form that shows its own errors has none."""
    if response.get("Content-Type", "").startswith("application/json"):
        return _sentences(json.loads(response.content))
    return str((getattr(response, "context_data", None) or {}).get("exception", ""))


def _sentences(errors: Any) -> str:
    if isinstance(errors, dict):
        return errors.get("detail") or " ".join(f"{n}: {_sentences(e)}" for n, e in errors.items())
    return " ".join(map(_sentences, errors)) if isinstance(errors, list) else str(errors)
