from typing import Any

from rest_framework import serializers

from sightbench.core.limits import FOLDS_FILE_BYTES
from sightbench.core.options import options_of
from sightbench.core.options.boards import BoardOptions, MetricOptions, Rules
from sightbench.site.api.shapes.options import OptionsSerializer
from sightbench.site.boards.models import Edition


class BoardRulesSerializer(OptionsSerializer):
    options = options_of(Rules)


class BoardChangesSerializer(OptionsSerializer):
    options = [*options_of(Rules), *options_of(MetricOptions)]


class _BoardOptionsSerializer(OptionsSerializer):
    options = options_of(BoardOptions, "scorer")
    name = serializers.CharField()
    dataset = serializers.CharField()


def _confirm() -> serializers.BooleanField:
    return serializers.BooleanField(
        default=False,
        help_text="Needed where a hidden board affects other boards or datasets. Without it, a 400 "
        "names them.",
    )


class _FoldsFile(serializers.FileField):
    """An upload, or in JSON its text. Its value is a name, which text lacks, and the content."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, str):
            return None, data.encode(errors="replace")
        file = super().to_internal_value(data)
        return file.name, file.read(FOLDS_FILE_BYTES + 1)


class NewBoardSerializer(_BoardOptionsSerializer):
    options = options_of(BoardOptions)
    confirm = _confirm()
    file = _FoldsFile(
        required=False,
        help_text="For `listed`, the table of folds: an upload, or in JSON its text.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        name, attrs["folds_file"] = attrs.pop("file", (None, None))
        if name and attrs["protocol"] == "listed":
            attrs["settings"] = attrs.get("settings", {}) | {"file": name}
        return attrs


class FoldSizeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    train = serializers.IntegerField()
    test = serializers.IntegerField()
    unlabelled = serializers.IntegerField(required=False, help_text="Only where it gives any.")


class _FoldsSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    folds = FoldSizeSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())
    leaks = serializers.IntegerField(
        allow_null=True,
        help_text="Test images with a copy, or a frame of their clip, in training. Null until "
        "the version's health has been checked.",
    )
    were_public = serializers.IntegerField(
        allow_null=True,
        help_text="A hidden board's test images that were public before. Null if it is too old to "
        "tell.",
    )


class BoardSerializer(_FoldsSerializer, _BoardOptionsSerializer):
    edition = serializers.IntegerField()
    next_edition = serializers.IntegerField(
        required=False,
        help_text="After a PATCH that changes the metric. Follow it at `editions/{number}/move/`.",
    )
    has_scorer = serializers.BooleanField(help_text="If so, `rank_by` is the scorer's NAME.")
    limits = serializers.DictField()
    ranks_times = serializers.BooleanField(
        help_text="False where `fit` is shown test images, and so could work out their answers."
    )
    kept_back = serializers.BooleanField(
        help_text="Whether only its organisers see its images, answers and logs."
    )
    paused = serializers.CharField(allow_null=True, help_text="Why it takes no runs for now.")
    revision = serializers.CharField(
        required=False,
        help_text="Not in lists. Send it with a PATCH, to get a 409 if the rules have changed.",
    )


class EditionSerializer(serializers.ModelSerializer[Edition]):
    class Meta:
        model = Edition
        fields = ["number", "version", "rank_by", "scorer_version", "folds", "created_at"]

    version = serializers.IntegerField(source="version.number")
    rank_by = serializers.CharField(source="metric.name")
    folds = FoldSizeSerializer(source="fold_sizes", many=True)


class _PreviewSerializer(_FoldsSerializer):
    classes = serializers.IntegerField()
    private = serializers.IntegerField(help_text="Test images kept for the final ranking.")
    affects = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="The other `datasets` and open `boards` whose images it would withhold, and the "
        "boards that would be `paused`.",
    )
    warning = serializers.CharField(allow_blank=True, help_text="`affects`, in words.")


class BoardPreviewSerializer(_PreviewSerializer):
    summary = serializers.CharField()


class MoveTargetSerializer(OptionsSerializer):
    options = options_of(MetricOptions)
    version = serializers.IntegerField(required=False, help_text="The latest, unless given.")
    confirm = _confirm()


class MovePreviewSerializer(_PreviewSerializer):
    action = serializers.CharField(help_text="`rescore` or `rerun`.")
    reason = serializers.CharField()
    tests = serializers.DictField(
        child=serializers.IntegerField(), help_text="Test images `kept`, `removed` and `added`."
    )
    tests_summary = serializers.CharField()
    runs = serializers.IntegerField()
    left_behind = serializers.IntegerField(help_text="Uploaded answers, which cannot run again.")


class RankMoveSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    old_run = serializers.IntegerField()
    old_rank = serializers.IntegerField(allow_null=True)
    old_score = serializers.FloatField(allow_null=True)
    run = serializers.IntegerField(allow_null=True)
    rank = serializers.IntegerField(allow_null=True)
    score = serializers.FloatField(allow_null=True)
    moved = serializers.IntegerField(allow_null=True, help_text="Places gained.")
    state = serializers.CharField()


class MoveSerializer(serializers.Serializer[Any]):
    board = serializers.CharField()
    edition = serializers.IntegerField()
    old_rank_by = serializers.CharField()
    rank_by = serializers.CharField()
    old_version = serializers.IntegerField()
    version = serializers.IntegerField()
    action = serializers.CharField(help_text="`rescore` or `rerun`.")
    reason = serializers.CharField()
    finished = serializers.BooleanField()
    error = serializers.CharField(allow_blank=True)
    count = serializers.IntegerField(help_text="Of the ranks on all pages.")
    ranks = RankMoveSerializer(many=True)
