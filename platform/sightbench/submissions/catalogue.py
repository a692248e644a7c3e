"""What a viewer may know of: their team's work, and the methods that have a published run."""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from sightbench.accounts.roles import Viewer, is_maintainer, team_id
from sightbench.methods.models import Method, MethodVersion
from sightbench.methods.presets import Preset, presets
from sightbench.runs.models import Run
from sightbench.submissions.models import Submission


def own_submission(viewer: Viewer, number: int) -> Submission:
    return get_object_or_404(Submission.objects.listed_for(viewer), pk=number)


def owns(viewer: Viewer, method: Method) -> bool:
    return is_maintainer(viewer) or (method.team_id or 0) == team_id(viewer)


def visible_versions(viewer: Viewer) -> QuerySet[MethodVersion]:
    versions = MethodVersion.objects.exclude(method__origin=Method.Origin.BUILT_IN)
    if not is_maintainer(viewer):
        has_run = Exists(Run.objects.visible_to(viewer).filter(version=OuterRef("pk")))
        versions = versions.filter(Q(method__team__in=[team_id(viewer)]) | has_run)
    return versions.select_related("author").order_by("-number")


def visible_methods(viewer: Viewer) -> QuerySet[Method]:
    """Built-ins are not among them: `presets` lists those, whether or not they have run."""
    has_version = Exists(visible_versions(viewer).filter(method=OuterRef("pk")))
    return Method.objects.filter(has_version).select_related("team").order_by("-pk")


def own_version(viewer: Viewer, method: int, number: int) -> MethodVersion:
    version = get_object_or_404(visible_versions(viewer), method=method, number=number)
    if not owns(viewer, version.method):
        raise Http404
    return version


def preset_named(name: str) -> Preset:
    if name not in presets():
        raise Http404
    return presets()[name]


def listed_runs(viewer: Viewer) -> QuerySet[Run]:
    related = ("edition__board__dataset", "version__method", "team")
    return Run.objects.visible_to(viewer).select_related(*related).order_by("-pk")


def built_in_runs(viewer: Viewer, name: str) -> QuerySet[Run]:
    return listed_runs(viewer).filter(
        version__method__origin=Method.Origin.BUILT_IN, version__method__name=name
    )
