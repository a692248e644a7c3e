"""A small site with one of everything that rows can name."""

from types import SimpleNamespace

from sightbench.site.accounts.models import Team, User
from sightbench.site.boards.creation import create_board
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.demo.tile_photos import PATTERN, write_tile_photos
from sightbench.site.methods.models import Method
from sightbench.site.methods.presets import built_in_version
from sightbench.site.methods.versions import resolve_method
from sightbench.site.runs.lifecycle import new_run
from sightbench.site.runs.models import Run
from sightbench.site.runs.results import save_result, score_run
from sightbench_judge.transcript import Transcript

STARTER = """
class Method:
    def fit(self, examples):
        self.label = examples[0].label

    def classify(self, image):
        return self.label
"""


def add_people():
    ours, theirs, staff = (Team.objects.create(name=name) for name in ("ours", "theirs", "staff"))

    def person(name, role, team):
        return User.objects.create_user(name, f"{name}@example.org", role=role, team=team)

    return SimpleNamespace(
        researcher=person("researcher", User.Role.RESEARCHER, ours),
        teammate=person("teammate", User.Role.RESEARCHER, ours),
        outsider=person("outsider", User.Role.RESEARCHER, theirs),
        organiser=person("organiser", User.Role.ORGANISER, Team.create_for("hosts")),
        rival=person("rival", User.Role.ORGANISER, Team.create_for("rivals")),
        maintainer=person("maintainer", User.Role.MAINTAINER, staff),
    )


def finished_run(board, version, wrong_every=3, confident=False, **options):
    """A scored run whose transcripts are made up, which saves starting the judge."""
    run = new_run(board.edition, version, **options)
    run.state, run.verdict, run.log = Run.State.DONE, "ok", "fitted\n"
    run.save()
    split, transcripts = board.edition.split, []
    for fold in split.folds:
        labels = [sample.label for sample in split.tested(fold)]
        answers = [label if at % wrong_every else labels[0] for at, label in enumerate(labels)]
        if confident:
            answers = [(label, 1 - at / len(answers)) for at, label in enumerate(answers)]
        transcripts.append(Transcript(answers, [wrong_every * 10**5] * len(answers), 0.1, 50.0))
    save_result(score_run(run, transcripts), transcripts)
    return run


def build_world(folder, board, people):
    owner = board.dataset.owner = people.organiser
    board.dataset.save()

    def own_dataset(name, seed, public):
        write_tile_photos(folder / name, each=1, seed=seed)
        return import_dataset(
            folder / name, name, pattern=PATTERN, public=public, author=owner
        ).dataset

    private_dataset, hidden_dataset = (
        own_dataset("private", 1, False),
        own_dataset("secret", 2, True),
    )
    hidden_board = create_board("hidden", hidden_dataset, "regime-a", hidden=True)
    (folder / "ours.py").write_text(STARTER)
    version = resolve_method(str(folder / "ours.py"))
    method, author = version.method, people.researcher
    method.origin, method.team = Method.Origin.UPLOAD, author.team
    method.save()
    queued_run = new_run(board.edition, version, author=author, published=False)
    queued_run.save()
    return SimpleNamespace(
        **vars(people),
        folder=folder,
        dataset=board.dataset,
        private_dataset=private_dataset,
        hidden_dataset=hidden_dataset,
        board=board,
        private_board=create_board("private-a", private_dataset, "regime-a"),
        hidden_board=hidden_board,
        method=method,
        version=version,
        run=finished_run(board, version, author=author),
        baseline_run=finished_run(board, built_in_version("hsg-knn"), wrong_every=7),
        private_run=finished_run(board, version, author=author, published=False),
        hidden_run=finished_run(hidden_board, version, author=author),
        queued_run=queued_run,
    )
