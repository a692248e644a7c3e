import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict
from rest_framework.serializers import Serializer, ValidationError

from sightbench.core.errors import Refusal
from sightbench.site.web.conflicts import Conflict

_READ_ELSEWHERE = ("csrfmiddlewaretoken", "page")  # In a form or a query.
_THIS_FIELD = re.compile("[Tt]his (field|value)")


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The values of a form too small to be worth showing again with its errors."""
    if not form.is_valid():
        labels = {field.name: str(field.label) for field in form}
        raise Refusal(" ".join(_about(labels.get(n), str(e[0])) for n, e in form.errors.items()))
    return form.cleaned_data


def _about(label: str | None, error: str) -> str:
    """Away from its field, an error has to say which that is."""
    if not label:
        return error
    named, times = _THIS_FIELD.subn(lambda _: f"“{label}”", error)
    return named if times else f"Check “{label}”. {error}"


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))


@contextmanager
def refusal_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, str(refusal))


def validated(
    serializer: type[Serializer[Any]],
    data: Mapping[str, Any],
    shown: Mapping[str, Any] | None = None,
) -> Any:
    """The values of an API request, or a 400 that names each bad, unknown or read-only field.

    `shown` is what GET gives now. With it, a client may send back all that it has read: the fields
    that cannot be set must be as they are, and an outdated `revision` gets a 409.
    """
    checker, shown = serializer(data=data), shown or {}
    stray = _stray_fields(checker, data, shown)
    if "revision" in stray and "revision" in shown:
        raise Conflict
    if not checker.is_valid() or stray:
        raise ValidationError(checker.errors | stray)
    return checker.validated_data


def _stray_fields(
    checker: Serializer[Any], data: Mapping[str, Any], shown: Mapping[str, Any]
) -> dict[str, list[str]]:
    writable = [name for name, field in checker.fields.items() if not field.read_only]
    stray = {}
    for key in data:
        name = key
        if isinstance(data, QueryDict):
            name = re.split(r"[.\[]", key)[0]  # As in `attributes.technician`.
            if name in _READ_ELSEWHERE:
                continue
        if name not in writable and not (name in shown and data[key] == shown[name]):
            is_known = name in shown or name in checker.fields
            cause = "This field is read-only" if is_known else "There is no such field to set"
            stray[key] = [f"{cause}. Choose from: {', '.join(writable)}."]
    return stray
