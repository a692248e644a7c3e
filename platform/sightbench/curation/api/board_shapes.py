from typing import Any

from rest_framework import serializers

from sightbench.boards.editing import RULES
from sightbench.boards.models import Board, Edition
from sightbench.scoring.protocols import PROTOCOLS
from sightbench.scoring.tasks import TASKS


class BoardRulesSerializer(serializers.ModelSerializer[Board]):
    class Meta:
        model = Board
        fields = RULES
        extra_kwargs = {
            name: {"min_value": 1, "max_value": 2**31 - 1}
            for name in ("daily_quota", "total_quota")
        }


class NewBoardSerializer(BoardRulesSerializer):
    class Meta(BoardRulesSerializer.Meta):
        fields = [
            *("name", "dataset", "task", "protocol", "settings", "hidden", "private_share"),
            *RULES,
        ]

    name = serializers.CharField()
    dataset = serializers.CharField()
    task = serializers.CharField(default="classify", help_text=", ".join(TASKS))
    protocol = serializers.CharField(help_text=", ".join(PROTOCOLS))
    settings = serializers.DictField(
        required=False, help_text="The protocol's settings and the limits on methods."
    )


class FoldSizeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    train = serializers.IntegerField()
    test = serializers.IntegerField()


class _FoldsSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    folds = FoldSizeSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())
    leaks = serializers.IntegerField(
        allow_null=True,
        help_text="Test images with a copy, or a frame of their clip, in training. Null until "
        "the version's health has been checked.",
    )


class BoardSerializer(_FoldsSerializer, NewBoardSerializer):
    class Meta(NewBoardSerializer.Meta):
        fields = [
            *NewBoardSerializer.Meta.fields,
            *("edition", "version", "limits", "folds", "notes", "leaks"),
        ]

    edition = serializers.IntegerField()
    limits = serializers.DictField()


class EditionSerializer(serializers.ModelSerializer[Edition]):
    class Meta:
        model = Edition
        fields = ["number", "version", "scorer_version", "folds", "created_at"]

    version = serializers.IntegerField(source="version.number")
    folds = FoldSizeSerializer(source="fold_sizes", many=True)


class _PreviewSerializer(_FoldsSerializer):
    classes = serializers.IntegerField()
    private = serializers.IntegerField(help_text="Test images kept for the final ranking.")


class BoardPreviewSerializer(_PreviewSerializer):
    summary = serializers.CharField()


class MoveTargetSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(required=False, help_text="The latest, unless given.")


class MovePreviewSerializer(_PreviewSerializer):
    action = serializers.CharField(help_text="`rescore` or `rerun`.")
    reason = serializers.CharField()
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
    old_version = serializers.IntegerField()
    version = serializers.IntegerField()
    action = serializers.CharField(help_text="`rescore` or `rerun`.")
    reason = serializers.CharField()
    finished = serializers.BooleanField()
    error = serializers.CharField(allow_blank=True)
    count = serializers.IntegerField(help_text="Of the ranks on all pages.")
    ranks = RankMoveSerializer(many=True)
