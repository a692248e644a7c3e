from sightbench.site.runs.models import Submission
from sightbench.site.suites.definitions import create_suite
from sightbench.site.suites.models import Suite, SuiteSubmission
from tests.access.table import EVERYONE, MANAGERS, ORGANISERS, SIGNED_IN, TEAM, Row
from tests.access.world import finished_run
from tests.support.uploads import uploaded


def suite_of(world, other="hidden_board"):
    """Two methods are ranked in the one with the hidden board."""
    if suite := Suite.objects.filter(name=f"with-{other}").first():
        return suite
    finished_run(getattr(world, other), world.baseline_run.version, wrong_every=7)
    return create_suite(f"with-{other}", [world.board, getattr(world, other)])


def in_suite(path, other="hidden_board"):
    return lambda world: path.format(suite_of(world, other))


def comparing(prefix):
    ticked = "?run={0.run.pk}&run={0.baseline_run.pk}".format
    return lambda world: f"{prefix}/suites/{suite_of(world)}/compare/{ticked(world)}"


def with_submission(path, *runs):
    def url(world):
        whole = SuiteSubmission.objects.create(suite=suite_of(world))
        for run in (getattr(world, name) for name in runs):
            board = run.edition.board
            about = {"phase": board.phase, "board": board, "version": run.version, "team": run.team}
            defaults = about | {"state": "done", "verdict": "ok"}
            whole.parts.add(Submission.objects.get_or_create(run=run, defaults=defaults)[0])
        return path.format(whole.pk)

    return url


def new_suite(boards):
    return {"name": "new", "boards": boards, "rank_by": "score"}


def page_and_api(prefix):
    return [
        Row(f"{prefix}/suites/", EVERYONE),
        Row(in_suite(f"{prefix}/suites/{{}}/"), EVERYONE),
        Row(in_suite(f"{prefix}/suites/{{}}/", "private_board"), MANAGERS),
        Row(comparing(prefix), EVERYONE),
        Row(f"{prefix}/boards/{{board}}/by-fold/", EVERYONE),
        Row(f"{prefix}/boards/{{hidden_board}}/by-fold/", MANAGERS),
        Row(f"{prefix}/boards/{{private_board}}/by-fold/", MANAGERS),
        Row(with_submission(f"{prefix}/suite-submissions/{{}}/", "run", "hidden_run"), TEAM),
        *(
            Row(with_submission(f"{prefix}/suite-submissions/{{}}/{action}/", run), TEAM, "post")
            for action, run in (
                ("publish", "private_run"),
                ("withdraw", "run"),
                ("cancel", "queued_run"),
            )
        ),
    ]


def file(_):
    return {"file": uploaded()}


ROWS = [
    *page_and_api(""),
    *page_and_api("/api"),
    Row("/new-suite/", ORGANISERS),
    Row(in_suite("/suites/{}/edit/"), MANAGERS),
    Row(in_suite("/suites/{}/delete/"), MANAGERS),
    Row(in_suite("/suites/{}/submit/"), SIGNED_IN),
    Row(in_suite("/suites/{}/submit/"), SIGNED_IN, "post", file),
    Row(in_suite("/suites/{}/submit/", "private_board"), MANAGERS),
    Row(in_suite("/suites/{}/baselines/"), MANAGERS, "post", {"baseline-method": "hog-svm"}),
    Row("/api/suites/", ORGANISERS, "post", new_suite(["no-such", "board"]), status=400),
    Row(in_suite("/api/suites/{}/"), MANAGERS, "patch", {"description": "Two."}),
    Row(in_suite("/api/suites/{0}/?confirm={0}"), MANAGERS, "delete"),
    *(
        Row(in_suite(f"/api/suites/{{}}/{path}", other), who)
        for path in ("leaderboard/", "leaderboard/export/")
        for other, who in (("hidden_board", EVERYONE), ("private_board", MANAGERS))
    ),
    Row(in_suite("/api/suites/{}/quota/"), SIGNED_IN),
    Row(in_suite("/api/suites/{}/quota/", "private_board"), MANAGERS),
    Row(in_suite("/api/suites/{}/submissions/"), SIGNED_IN, "post", file),
    Row(in_suite("/api/suites/{}/submissions/", "private_board"), MANAGERS, "post", file),
    Row(in_suite("/api/suites/{}/baselines/"), MANAGERS, "post", {"method": "hog-svm"}),
]
