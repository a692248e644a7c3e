"""The parameters in addresses, read in the same way for a page and for the API."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from rest_framework import serializers

from sightbench.core.errors import Refusal
from sightbench.core.names import NAME_LENGTH
from sightbench.core.tables import FORMATS
from sightbench.site.leaderboards.comparisons import MOST_RUNS
from sightbench.site.leaderboards.ranking import Selection

PAGE_SIZE = 50
MOST_SHOWN = 1000
_LARGEST = 2**31 - 1
_IN_WORDS = {
    **{name: f"choice of {name}" for name in ("entries", "download", "others")},
    **{
        name: f"choice of {name} ones"
        for name in ("pretrained", "unanswered", "missed", "spurious")
    },
    **dict.fromkeys(("page_size", "top"), "number of rows"),
    **dict.fromkeys(("around", "truth"), "class"),
    "extra_data": "choice of extra data",
    "sort": "order",
    "under_ms": "time limit",
    "by": "attribute",
    "against": "other run",
    "q": "search",
}


def _text(about: str, length: int = 255) -> serializers.CharField:
    return serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, max_length=length, help_text=about
    )


def _number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(**{"min_value": 1, "max_value": _LARGEST, **options})


def _either(about: str) -> serializers.BooleanField:
    return serializers.BooleanField(default=None, allow_null=True, help_text=about)


class BadParameters(Refusal):
    """It reads as sentences, for a page. A program is also told each parameter's name."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        super().__init__(" ".join(rules.values()))
        self.with_names = " ".join(f"{name}: {rule}" for name, rule in rules.items())


class Parameters(serializers.Serializer[Any]):
    @classmethod
    def read(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        checker = cls(data=given)
        if not checker.is_valid():
            raise BadParameters({n: _rule_of(n, checker.fields[n]) for n in checker.errors})
        return dict(checker.validated_data)


def _rule_of(name: str, field: object) -> str:
    match field:
        case serializers.ListField():
            return f"Choose from 2 to {MOST_RUNS} results to compare."
        case serializers.ChoiceField():
            wanted = " or ".join(field.choices)
        case serializers.IntegerField():
            wanted = f"a whole number from {field.min_value} to {field.max_value:,}"
        case serializers.FloatField():
            wanted = f"a number of at least {field.min_value}"
        case serializers.CharField():
            wanted = f"{'at most' if field.allow_blank else '1 to'} {field.max_length:,} characters"
        case _:
            wanted = "true or false"
    return f"The {_IN_WORDS.get(name, name)} must be {wanted}."


class Paged(Parameters):
    page = _number(default=1)
    page_size = _number(default=PAGE_SIZE, max_value=MOST_SHOWN)


class OfEdition(Parameters):
    edition = _number(required=False, help_text="By default, the newest.")


class OfMachine(OfEdition):
    machine = _text("A class of machine, as rows name it. By default, the best timed row's.")


class ChoosingEntries(Parameters):
    entries = serializers.ChoiceField(["best", "all"], default="best")
    pretrained = _either("Only the methods that are pretrained, or only those that are not.")
    extra_data = _either("Only the methods that use extra data, or only those that do not.")


class Selecting(OfMachine, ChoosingEntries):
    sort = serializers.ChoiceField(["score", "time"], default="score")
    under_ms = serializers.FloatField(required=False, min_value=0, help_text="Mean ms per image.")

    def validate_under_ms(self, value: float) -> float:
        if not math.isfinite(value):
            raise serializers.ValidationError
        return value


class Paging(Selecting, Paged):
    pass


class PagingEdition(OfEdition, Paged):
    pass


class SelectingTop(Selecting):
    top = _number(required=False, help_text="Only the first so many rows.")


class Formatted(Parameters):
    format = serializers.ChoiceField(list(FORMATS), default="csv")


class Exporting(SelectingTop, Formatted):
    pass


class FormattingGrid(Parameters):
    format = serializers.ChoiceField([*FORMATS, "table"], default="json")


class ExportingFolds(SelectingTop, FormattingGrid):
    pass


class PagingSuite(ChoosingEntries, Paged):
    pass


class ExportingSuite(ChoosingEntries, FormattingGrid):
    top = _number(required=False, help_text="Only the first so many rows.")


class ExportingSnapshot(Parameters):
    format = serializers.ChoiceField([*FORMATS, "bibtex"], default="csv")


class Themed(Parameters):
    theme = serializers.ChoiceField(["light", "dark"], default="light")


class Plotting(SelectingTop, Themed):
    download = serializers.BooleanField(default=False, help_text="As a file to save.")


class Framing(Parameters):
    top = _number(default=10, max_value=MOST_SHOWN)
    theme = serializers.ChoiceField(["light", "dark", "auto"], default="light")


class Embedding(Selecting, Framing):
    pass


class EmbeddingSuite(ChoosingEntries, Framing):
    pass


class Badging(OfEdition):
    method = serializers.CharField(max_length=NAME_LENGTH)


class Slicing(Parameters):
    by = _text("An attribute of the images.")


class SlicingBoard(OfEdition, Slicing):
    pass


class PagingSlices(Slicing, Paged):
    pass


class AroundClass(Parameters):
    around = _text("Only the confusions to and from this class.")


class PagingConfusions(AroundClass, Paged):
    pass


class ChoosingImages(AroundClass, Slicing):
    truth = _text("The true class.")
    answer = _text("The answered class. With `truth`, right answers are listed too.")
    unanswered = serializers.BooleanField(default=False)
    others = serializers.BooleanField(
        default=False, help_text="Only answers that lack a column in the matrix of `around`."
    )
    value = _text("Only the images that have this value of the attribute `by`.", 4000)
    against = _number(required=False, help_text="Instead: where this run beats that one.")


class PagingImages(ChoosingImages, Paged):
    pass


class ChoosingObjects(Parameters):
    truth = serializers.CharField(required=False, trim_whitespace=False, max_length=255)
    answer = serializers.CharField(
        required=False, allow_blank=True, trim_whitespace=False, max_length=4000
    )
    missed = serializers.BooleanField(default=False, help_text="In place of an `answer`.")
    spurious = serializers.BooleanField(default=False, help_text="In place of a `truth`.")
    others = serializers.BooleanField(
        default=False, help_text="Only answers that lack a column in the matrix."
    )


class PagingObjects(ChoosingObjects, Paged):
    pass


class Comparing(Parameters):
    run = serializers.ListField(child=_number(), min_length=2, max_length=MOST_RUNS)


class ExportingComparison(Comparing, Formatted):
    pass


class ComparingInSuite(Parameters):
    run = serializers.ListField(
        child=serializers.CharField(max_length=1000),
        default=list,
        max_length=MOST_RUNS,
        help_text="A method's name, or the number of one of its runs. By default, the first two.",
    )


class Searching(Parameters):
    q = _text("Words that all must occur.", 100)


def selection_in(given: dict[str, Any]) -> Selection:
    return Selection(**{f.name: given[f.name] for f in fields(Selection) if f.name in given})


def window_in(given: dict[str, Any]) -> slice:
    return slice((given["page"] - 1) * given["page_size"], given["page"] * given["page_size"])
