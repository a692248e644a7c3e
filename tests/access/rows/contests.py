"""The researcher and the teammate have entered. The rival is another contest's organiser."""

from sightbench.site.contests.entrants import enter
from sightbench.site.contests.models import Contest
from sightbench.site.contests.oversight import disqualify
from tests.access.table import EVERYONE, MANAGERS, ORGANISERS, SIGNED_IN, TEAM, Row
from tests.support.contests import contest_of, day, pass_days, phase, send
from tests.support.uploads import uploaded

_ENTRANTS = ("researcher", "teammate")


def at(path, prepare=None, **options):
    """With `entrants_only`, it is on the board of a private dataset."""

    def url(world):
        name, board = ("kept", world.private_board) if options else ("cup", world.hidden_board)
        if not (contest := Contest.objects.filter(name=name).first()):
            pages = [{"title": "Data", "text": "| a |\n|--:|\n| 1 |"}]
            contest = contest_of(phase("dev", board), name=name, pages=pages, **options)
            for who in _ENTRANTS:
                enter(contest, getattr(world, who), contest.rules_hash)
        if prepare:
            prepare(contest, world)
        return path.format(f"contests/{name}", board=board, code=contest.invitation)

    return url


def ended(contest, _):
    pass_days(contest, 2)


def entered(contest, world):
    if not world.hidden_board.submissions.exists():
        send(world.researcher, world.hidden_board, "an_entry_whose_long_name_has_nowhere_to_break")


def barred(contest, world):
    disqualify(contest, world.organiser, "ours", "Late.")


def accepting(_):
    return {"rules_hash": Contest.objects.first().rules_hash, "accept": "on"}


def definition(board):
    only = phase("dev", board)
    times = {name: only[name].isoformat() for name in ("opens_at", "closes_at")}
    return {"title": "Other", "phases": [only | times]}


_READ = (
    *("/{}/", "/{}/rules/", "/{}/pages/1/", "/{}/phases/dev/"),
    *(
        "/api/{}/",
        "/api/{}/phases/dev/",
        "/boards/{board}/",
        "/api/boards/{board}/leaderboard/",
    ),
)
_ACTS = {
    "announce": {"title": "News", "text": "More."},
    "admit": {"username": "teammate"},
    "decline": {"username": "teammate"},
    "renew-link": {},
    "extend": {"team": "ours", "phase": "dev", "closes_at": day(9).isoformat()},
    "disqualify": {"team": "ours", "reason": "Late."},
}

ROWS = [
    Row("/contests/", EVERYONE),
    Row("/api/contests/", EVERYONE),
    Row("/new-contest/", ORGANISERS),
    Row("/api/contests/", ORGANISERS, "post", definition("no-such") | {"name": "new"}, status=400),
    *(Row(at(path), EVERYONE) for path in _READ),
    *(Row(at(path, entrants_only=True), TEAM) for path in _READ),
    Row(at("/{}/enter/"), SIGNED_IN),
    Row(at("/{}/enter/"), SIGNED_IN, "post", accepting),
    Row(at("/{}/enter/", entrants_only=True), TEAM),
    Row(at("/{}/enter/?code={code}", entrants_only=True), SIGNED_IN),
    Row(at("/api/{}/enter/"), SIGNED_IN, "post", {"rules_hash": "old"}, status=400),
    Row(at("/api/{}/enter/", entrants_only=True), TEAM, "post", {"rules_hash": "old"}, status=400),
    Row(at("/api/{}/enter/", entrants_only=True), TEAM),
    Row(at("/api/{}/enter/?code={code}", entrants_only=True), SIGNED_IN),
    Row(at("/api/{}/phases/dev/targets/"), SIGNED_IN),
    Row(at("/api/{}/phases/dev/targets/", entrants_only=True), TEAM),
    Row(at("/api/{}/kit/"), TEAM),
    Row(at("/{}/phases/dev/pick/"), TEAM, "post", {"entries": [1]}),
    Row(at("/api/{}/phases/dev/pick/"), TEAM),
    Row(at("/api/{}/phases/dev/pick/"), TEAM, "post", {"entries": [1]}, status=400),
    *(Row(at(f"/{{}}/{path}/"), MANAGERS) for path in ("edit", "manage", "submissions", "delete")),
    *(Row(at(f"/api/{{}}/{path}/"), MANAGERS) for path in ("definition", "desk", "submissions")),
    *(Row(at(f"/api/{{}}/{act}/"), MANAGERS, "post", data) for act, data in _ACTS.items()),
    *(Row(at("/{}/manage/"), MANAGERS, "post", d | {"act": act}) for act, d in _ACTS.items()),
    Row(at("/api/{}/reinstate/", barred), MANAGERS, "post", {"team": "ours"}),
    Row(at("/api/{}/retract/"), MANAGERS, "post", {"announcement": 1}, status=400),
    Row(at("/api/{}/rerun/"), MANAGERS, "post", {"entry": 1}, status=400),
    Row(at("/api/{}/roster/"), MANAGERS, "post", lambda _: {"file": uploaded("a.csv", "user\nbo")}),
    Row(at("/api/{}/"), MANAGERS, "put", definition("hidden")),
    Row(at("/api/{}/?confirm=cup"), MANAGERS, "delete"),
    Row(at("/{}/phases/dev/", entered), EVERYONE),
    Row(at("/{}/submissions/", entered), MANAGERS),
    Row(at("/{}/report/", ended), MANAGERS),
    Row(at("/api/{}/report/?as=tex", ended), MANAGERS),
]
