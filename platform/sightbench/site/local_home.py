"""The Python API on this machine's own site. Like the commands, it sees everything."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

import msgspec
from django.conf import settings

from sightbench.client.backend import Choice, Kind, Receipt, Row, Upload
from sightbench.core.errors import Refusal
from sightbench.core.frozen_board import FrozenBoard
from sightbench.core.methods.advice import with_advice
from sightbench.core.methods.local_methods import LocalMethod
from sightbench.core.methods.stored_names import whole_method
from sightbench.core.pictures.stored import Store
from sightbench.core.prediction_files import is_predictions
from sightbench.core.progress import Progress
from sightbench.core.samples import Sample
from sightbench.core.tables import FORMATS
from sightbench.core.tables.grids import written
from sightbench.site.accounts.roles import OPERATOR
from sightbench.site.boards.models import Board
from sightbench.site.boards.summaries import current_editions, listed, summary_with_leaks
from sightbench.site.contests import definitions
from sightbench.site.contests.models import Contest
from sightbench.site.datasets.models import Dataset
from sightbench.site.leaderboards.exports import exported
from sightbench.site.leaderboards.fold_tables import fold_table
from sightbench.site.leaderboards.ranking import Selection
from sightbench.site.leaderboards.rows import row_of
from sightbench.site.local_contest import LocalContest
from sightbench.site.methods.models import Method
from sightbench.site.methods.programs import stored_as, stored_method
from sightbench.site.methods.versions import local_version
from sightbench.site.runs import method_edits
from sightbench.site.runs.lifecycle import new_run, run_here
from sightbench.site.runs.submissions import publishes_by_default
from sightbench.site.runs.terms import terms_of
from sightbench.site.static_site.publication import publish
from sightbench.site.storage import blobs
from sightbench.site.suites.definitions import summary
from sightbench.site.suites.models import Suite
from sightbench.site.suites.rows import table_of_jobs, whole_table
from sightbench.site.web.lookups import named_edition


class LocalHome:
    def __str__(self) -> str:
        return str(settings.HOME)

    def boards(self) -> list[Row]:
        return listed(current_editions(Board.objects.listed_for(OPERATOR)), OPERATOR)

    def board(self, name: str) -> Row:
        return summary_with_leaks(Board.objects.named(name), OPERATOR)

    def leaderboard(self, board: str, choice: Choice) -> list[Row]:
        pieces = exported(
            named_edition(board, choice.edition), Selection(**choice.selection), FORMATS["json"]
        )
        return msgspec.json.decode("".join(pieces), type=list[Row])

    def frozen(self, board: str) -> FrozenBoard:
        edition = named_edition(board)
        return FrozenBoard(terms_of(edition), edition.split)

    def suites(self) -> list[Row]:
        return [summary(suite) for suite in Suite.objects.all()]

    def suite(self, name: str) -> Row:
        return summary(Suite.objects.named(name))

    def contests(self) -> list[Row]:
        return [definitions.summary(contest) for contest in Contest.objects.all()]

    def contest(self, name: str) -> LocalContest:
        return LocalContest(name)

    def table(self, kind: Kind, name: str, choice: Choice, format_: str) -> str:
        selection = Selection(**choice.selection)
        if kind == "suite":
            return written(whole_table(Suite.objects.named(name), selection), format_)
        return written(fold_table(named_edition(name, choice.edition), selection), format_)

    def method(
        self, named: str, params: Mapping[str, object], device: str
    ) -> AbstractContextManager[LocalMethod | None]:
        return stored_method(named, params, device)

    def rename_method(self, named: str, name: str) -> None:
        method_edits.rename_method(self._whole_method(named), name, OPERATOR)

    def delete_method(self, named: str) -> None:
        method_edits.delete_method(self._whole_method(named), OPERATOR)

    def submit(self, kind: Kind, name: str, upload: Upload, progress: Progress) -> Receipt:
        """Judged at once and in this process, since a home need not have a worker."""
        if is_predictions(upload.path, upload.path.name):
            raise Refusal("Predictions belong to an account: connect with an address and a token.")
        suite = Suite.objects.named(name) if kind == "suite" else None
        editions = suite.editions if suite else [named_edition(name)]
        by_default = any(publishes_by_default(each.board) for each in editions)
        publish = by_default if upload.publish is None else upload.publish
        version = local_version(upload.path, upload.name, upload.declared)
        runs = [new_run(each, version, upload.params, published=publish) for each in editions]
        for run in runs:
            run_here(run, progress)
        run = min(runs, key=lambda each: each.verdict == "ok")
        row = dict(table_of_jobs(suite, [runs]).rows[0]) if suite else row_of(run)
        row |= {"message": with_advice(run.message), "log": run.log}
        return Receipt((suite or run).get_absolute_url(), lambda _: row)

    publish = staticmethod(publish)

    def dataset(self, name: str, version: int | None) -> Row:
        return {"name": name, "version": Dataset.objects.named(name).version(version).number}

    def samples(self, dataset: str, version: int) -> Sequence[Sample]:
        return Dataset.objects.named(dataset).version(version).samples

    def store(self, dataset: str, version: int) -> Store:
        return blobs

    def test_images(self, board: str) -> Store:
        return blobs

    def _whole_method(self, named: str) -> Method:
        return Method.objects.get(pk=whole_method(named, stored_as(named), self))
