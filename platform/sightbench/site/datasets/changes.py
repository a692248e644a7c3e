"""What an edit can do to samples. A change is data, so that a draft can be replayed and undone."""

import math
import unicodedata
from collections.abc import Mapping
from typing import get_args

import msgspec
from msgspec.structs import replace

from sightbench.core import limits
from sightbench.core.errors import Refusal, look_up
from sightbench.core.options.conversion import converted
from sightbench.core.samples import Box, Object, Role, Sample
from sightbench.site.datasets.box_details import with_details
from sightbench.site.datasets.model_labels import accepted, rejected


class _Change(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="action"
):
    pass


class Relabel(_Change, frozen=True, tag="relabel"):
    """Also renames a class, and merges it where `label` is one already."""

    label: str
    only: str | None = None  # Change this class alone.
    box: Box | None = None  # Change this box alone.

    def apply(self, sample: Sample) -> Sample:
        def new(old: str) -> str:
            return self.label if self.only in (None, old) else old

        objects = sample.objects and tuple(
            replace(each, label=new(each.label)) if self.box in (None, each.box) else each
            for each in sample.objects
        )
        if self.box is not None:
            return replace(sample, objects=objects)
        rows = sample.rows
        if rows and self.only is not None:
            rows = tuple(tuple(map(new, row)) for row in rows)
        label = sample.label and new(sample.label)
        if not (label or objects or rows or self.only):
            label = self.label
        return replace(sample, label=label, objects=objects, rows=rows)

    def __str__(self) -> str:
        what = "a box" if self.box else self.only
        return f"Relabelled {what} as {self.label}" if what else f"Relabelled as {self.label}"


class SetAttribute(_Change, frozen=True, tag="set-attribute"):
    name: str
    value: str = ""  # Empty removes it.

    def apply(self, sample: Sample) -> Sample:
        attributes = sample.attributes | {self.name: self.value}
        if not self.value:
            del attributes[self.name]
        return replace(sample, attributes=attributes)

    def __str__(self) -> str:
        return f"Set {self.name} to {self.value}" if self.value else f"Removed {self.name}"


class SetRole(_Change, frozen=True, tag="set-role"):
    role: Role | None = None

    def apply(self, sample: Sample) -> Sample:
        return replace(sample, role=self.role)

    def __str__(self) -> str:
        return f"Set the role to {self.role or 'none'}"


class SetBoxes(_Change, frozen=True, tag="set-boxes"):
    objects: tuple[Object, ...]

    def apply(self, sample: Sample) -> Sample:
        return replace(sample, objects=with_details(self.objects, sample.objects or ()))

    def __str__(self) -> str:
        return "Edited the boxes"


class ClipBoxes(_Change, frozen=True, tag="clip-boxes"):
    """Cuts boxes to their image, and drops those that leave nothing."""

    def apply(self, sample: Sample) -> Sample:
        kept = []
        for each in sample.objects or ():
            x0, y0, x1, y1 = each.box
            x0, y0 = max(0.0, x0), max(0.0, y0)
            x1, y1 = min(float(sample.width), x1), min(float(sample.height), y1)
            if x0 < x1 and y0 < y1:
                kept.append(replace(each, box=(x0, y0, x1, y1)))
        return replace(sample, objects=tuple(kept)) if sample.objects else sample

    def __str__(self) -> str:
        return "Cut the boxes to their image"


class SetRows(_Change, frozen=True, tag="set-rows"):
    rows: tuple[tuple[str, ...], ...]

    def apply(self, sample: Sample) -> Sample:
        return replace(sample, rows=self.rows or None)

    def __str__(self) -> str:
        return "Edited the rows"


class Remove(_Change, frozen=True, tag="remove"):
    def apply(self, sample: Sample) -> None:
        return None

    def __str__(self) -> str:
        return "Removed"


class Accept(_Change, frozen=True, tag="accept"):
    def apply(self, sample: Sample) -> Sample:
        return accepted(sample)

    def __str__(self) -> str:
        return "Accepted a model's labels"


class Reject(_Change, frozen=True, tag="reject"):
    def apply(self, sample: Sample) -> Sample:
        return rejected(sample)

    def __str__(self) -> str:
        return "Rejected a model's labels"


class Propose(_Change, frozen=True, tag="propose"):
    """No one asks for this change. Its edit holds a `Guess` beside each of its paths."""

    method: str

    def __str__(self) -> str:
        return f"Model-labelled by {self.method}"


Change = (
    Relabel | SetAttribute | SetRole | SetBoxes | ClipBoxes | SetRows | Remove | Accept | Reject
)
ACTIONS = {str(each.__struct_config__.tag): each for each in get_args(Change)}


def parse_change(values: Mapping[str, object]) -> Change:
    """From its action and that action's fields."""
    shape = look_up("action", str(values["action"]), ACTIONS)
    change: Change = converted(values, shape, str(values["action"]))
    return change


def checked_change(change: Change) -> Change:
    match change:
        case Relabel():
            return replace(change, label=_text("class name", change.label))
        case SetAttribute():
            value = change.value.strip() and _text("value", change.value)
            return SetAttribute(_text("attribute name", change.name), value)
        case SetBoxes():
            return SetBoxes(tuple(map(_object, change.objects)))
        case SetRows():
            rows = (tuple(_text("class name", each) for each in row) for row in change.rows if row)
            return SetRows(tuple(rows))
    return change


def _object(each: Object) -> Object:
    x0, y0, x1, y1 = each.box
    if not (all(map(math.isfinite, each.box)) and x0 < x1 and y0 < y1):
        raise Refusal(f"The box {list(each.box)} is not x0, y0, x1, y1 with x0 < x1 and y0 < y1.")
    return replace(each, label=_text("class name", each.label))


def _text(kind: str, text: str) -> str:
    text = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(text) <= limits.LABEL_LENGTH:
        raise Refusal(f"The {kind} must have 1 to {limits.LABEL_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Refusal(f"The {kind} {text!r} holds a control character.")
    return text
