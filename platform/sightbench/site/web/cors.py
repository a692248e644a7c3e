"""Lets scripts on other sites read what the API tells a visitor, and nothing else."""

from contextlib import suppress
from ipaddress import ip_address

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

_READING = ("GET", "HEAD")
_PREFLIGHT = {
    "Access-Control-Allow-Methods": ", ".join(_READING),
    "Access-Control-Allow-Headers": "Cache-Control, Content-Type, If-None-Match, X-Requested-With",
    "Access-Control-Max-Age": "3600",
}


class CorsMiddleware(MiddlewareMixin):
    """It goes by who asks, where libraries for CORS go by address and origin.

    One address gives a visitor and an organiser different answers, and only the first is for all.
    """

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if _is_shared(request) and _is_preflight_of_reading(request):
            return HttpResponse(status=204, headers=_PREFLIGHT)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if not _is_shared(request):
            return response
        patch_vary_headers(response, ["Cookie", "Authorization"])
        is_named = (
            "Authorization" in request.headers or settings.SESSION_COOKIE_NAME in request.COOKIES
        )
        is_reading = request.method in _READING or _is_preflight_of_reading(request)
        if is_reading and not is_named and response.status_code not in (401, 403):
            response["Access-Control-Allow-Origin"] = "*"  # Never honoured with cookies.
            response["Access-Control-Expose-Headers"] = "Content-Disposition, ETag, Retry-After"
        return response


def is_open_to_scripts(request: HttpRequest) -> bool:
    """A browser on this machine or a private network reaches what a page's author may not."""
    if settings.CORS_FROM_OUTSIDE and not settings.CORS_FROM_INSIDE:
        with suppress(ImproperlyConfigured, PermissionDenied):  # The proxy told no address.
            return ip_address(get_adapter().get_client_ip(request)).is_global
    return settings.CORS_FROM_INSIDE


def _is_shared(request: HttpRequest) -> bool:
    is_api = request.path.startswith("/api/") and request.path != "/api/docs/"
    return is_api and is_open_to_scripts(request)


def _is_preflight_of_reading(request: HttpRequest) -> bool:
    asked = request.headers.get("Access-Control-Request-Method")
    return request.method == "OPTIONS" and asked in _READING
