"""What organisers do while a contest runs. Pages, the API, commands and Python offer the same."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sightbench.core.errors import Refusal, look_up
from sightbench.core.options import contests, options_of
from sightbench.core.options.conversion import converted


class Act(NamedTuple):
    options: type
    summary: str


ACTS = {
    "announce": Act(contests.Announcing, "Tell a group, on the page and by mail."),
    "retract": Act(contests.OfAnnouncement, "Take an announcement off the page."),
    "admit": Act(contests.OfPerson, "Admit someone who has asked."),
    "decline": Act(contests.OfPerson, "Keep someone out."),
    "renew-link": Act(contests.Nothing, "Replace the invitation link."),
    "extend": Act(contests.Extending, "Extend one team's deadline or quota."),
    "disqualify": Act(contests.Disqualifying, "Take a team out of the ranking."),
    "reinstate": Act(contests.OfTeam, "Lift a disqualification."),
    "rerun": Act(contests.OfEntry, "Run an entry's code again."),
}


def checked_act(act: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` in its types, for callers that have no form to check it."""
    shape = look_up("act", act, ACTS).options
    options = {each.name: each for each in options_of(shape)}
    for name, value in given.items():
        option = look_up(f"option of {act}", name, options)
        if isinstance(value, str) and option.required and not value.strip():
            raise Refusal(f"The {name} cannot be blank.")
        if isinstance(value, str) and option.longest and len(value) > option.longest:
            raise Refusal(f"The {name} can have at most {option.longest:,} characters.")
    values: Any = converted(given, shape, "argument")
    return {name: getattr(values, name) for name in given}
