from collections.abc import Iterable
from typing import Any

from django import forms

from sightbench.core.errors import Refusal
from sightbench.site.sweeps.grids import parse_values


class ValuesField(forms.CharField):
    def __init__(self, *, example: str, **options: Any) -> None:
        widget = forms.Textarea({"rows": 3, "placeholder": example, "spellcheck": "false"})
        super().__init__(required=False, max_length=10_000, widget=widget, **options)

    def clean(self, value: Any) -> Any:
        try:
            return parse_values(super().clean(value).splitlines())
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class SweepForm(forms.Form):
    methods = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
        error_messages={"required": "Tick at least one method."},
    )
    params = ValuesField(
        label="Parameters",
        example="scale=0.25, 0.5, 1",
        help_text="One on each line, with its values. Every method gets every combination.",
    )
    settings = ValuesField(label="Protocol settings", example="classes=5, 10")

    def __init__(self, data: Any, methods: Iterable[str], settings: Iterable[str]) -> None:
        super().__init__(data, label_suffix="")
        field: Any = self.fields["methods"]
        field.choices = [(name, name) for name in sorted(methods)]
        self.fields["settings"].help_text = f"In the same form. Any of: {', '.join(settings)}."
