"""Shows a `Refusal` that no view has caught as a 400, on a page or in the API."""

import codecs
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.response import TemplateResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ParseError, Throttled
from rest_framework.response import Response
from rest_framework.views import exception_handler

from sightbench.core.errors import Refusal
from sightbench.site.web.parameters import BadParameters
from sightbench.site.web.ways_back import is_browsing

# Of Python's other codecs, some make lone surrogates, and some make no text at all.
_CHARSETS = ("utf-8", "utf-16", "utf-32", "ascii", "iso8859", "cp125")


class RefusalMiddleware(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if cause := _why_unreadable(request):
            if request.path.startswith("/api/"):
                return JsonResponse({"detail": cause}, status=400)
            return self.process_exception(request, Refusal(cause))
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        is_unrouted = response.status_code == 404 and not request.resolver_match
        if is_unrouted and request.path.startswith("/api/"):
            cause = "There is no such endpoint. They are all listed at /api/docs/."
            return JsonResponse({"detail": cause}, status=404)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            return _page(request, 400, str(error))
        if isinstance(error, Throttled):
            return _page(request, 429, str(error.detail))
        return None


def _page(request: HttpRequest, status: int, cause: str) -> HttpResponse:
    return TemplateResponse(request, f"{status}.html", {"exception": cause}, status=status).render()


def _why_unreadable(request: HttpRequest) -> str | None:
    # PostgreSQL refuses NUL in text, so every look-up would end in a server error.
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        return f"An address cannot hold a NUL, as {request.get_full_path()[:200]} does."
    if request.encoding and not codecs.lookup(request.encoding).name.startswith(_CHARSETS):
        charset, request.encoding = request.encoding, "utf-8"
        return f"The charset {charset[:50]!r} is not supported. Send UTF-8."
    return None


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, BadParameters) and not is_browsing(context["request"]):
        error = Refusal(error.with_names)
    return exception_handler(
        ParseError(str(error)) if isinstance(error, Refusal) else error, context
    )
