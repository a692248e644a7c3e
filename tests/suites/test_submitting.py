import re

import pytest
from django.utils import timezone

from sightbench.site.boards.models import Board, Phase
from sightbench.site.runs.models import Run, Submission
from sightbench.site.runs.quotas import quota_of
from sightbench.site.suites.definitions import create_suite
from sightbench.site.suites.models import SuiteSubmission
from tests.suites.conftest import made_up
from tests.support.uploads import FIRST_LABEL, client_of, upload, uploaded

TELLS = FIRST_LABEL.replace(
    "        return self", "        print('saw', image.sum())\n        return self"
)


def send(user, name="mine.py", content=FIRST_LABEL, /, **fields):
    file = uploaded(name, content)
    return client_of(user).post("/api/suites/trio/submissions/", {"file": file, **fields})


@pytest.mark.slow
def test_one_submission_to_three_boards_gives_one_row(client, people, real_boards, work):
    create_suite("trio", real_boards)
    ours = client_of(people.researcher)
    address = f"/api/suite-submissions/{send(people.researcher, 'mine.py', TELLS).json()['id']}/"
    assert "still being checked" in ours.post(f"{address}publish/").json()["detail"]
    work()
    whole = ours.get(address).json()
    assert (whole["row"]["verdict"], whole["row"]["rank"]) == ("ok", 1)
    assert ["saw" in part["run"]["status"]["log"] for part in whole["parts"]] == [True, True, False]
    assert quota_of(people.researcher.team, real_boards[1]).left_in_total == 8
    assert quota_of(people.researcher.team, real_boards[2]).left_today == 1

    assert '<td class="rank">(1)</td>' in ours.get(whole["url"]).text

    def rows():
        return client.get("/api/suites/trio/leaderboard/").json()["results"]

    assert rows() == []
    ours.post(f"{address}publish/")
    (row,) = rows()
    assert (row["method"], row["rank"], row["score"]) == ("mine", 1, pytest.approx(1 / 12))
    assert list(row["boards"]) == [board.name for board in real_boards]
    assert "Withdraw from every board" in ours.get(whole["url"]).text
    ours.post(f"{address}withdraw/")
    assert rows() == [] and not Run.objects.filter(published=True).exists()


def test_a_suite_and_its_boards_spend_the_same_quota(people, boards):
    boards[1] = made_up("hidden", hidden=True, daily_quota=2)
    create_suite("trio", boards)
    assert upload(people.researcher, "hidden").status_code == 201
    assert send(people.teammate).status_code == 201
    for refused in (send(people.researcher), upload(people.researcher, "hidden")):
        assert "daily quota of 2 on hidden" in refused.json()["detail"]
    assert Submission.objects.count() == 4
    ours = client_of(people.researcher)
    assert ours.get("/api/suites/trio/quota/").json()["left_today"] == 0
    ours.post(f"/api/suite-submissions/{SuiteSubmission.objects.get().pk}/cancel/")
    assert ours.get("/api/suites/trio/quota/").json()["left_today"] == 1


def test_submit_again_leads_to_the_suite_s_form_as_it_was_filled_in(people, suite):
    page = send(people.researcher, name="first", params='{"k": 3}', publish=True).json()["url"]
    Submission.objects.update(state="done", verdict="error")
    ours = client_of(people.researcher)
    link = re.search(r'href="(/suites/[^"]*)">Submit again', ours.get(page).text)[1]
    assert f'href="{link}"' in ours.get(Submission.objects.earliest("pk").get_absolute_url()).text
    form = ours.get(link).context["form"]
    assert [form[each].value() for each in ("name", "params", "publish")] == ["first", "k=3", True]
    Phase.objects.update(closes_at=timezone.now())
    for closed in (page, Submission.objects.first().get_absolute_url()):
        assert "Submit again" not in ours.get(closed).text


def test_what_one_board_refuses_reaches_none(people, suite, boards):
    def refusal(*file, **fields):
        return send(people.researcher, *file, **fields).json()["detail"]

    assert "fits one board" in refusal("answers.csv", "id,label\n1,a\n")
    Board.objects.filter(name="b").update(no_extra_data=True)
    assert refusal(extra_data=True) == "mine uses extra data, which b rules out."
    Phase.objects.filter(board=boards[2]).update(closes_at=timezone.now())
    assert refusal().startswith("b closed on")
    assert not Submission.objects.exists() and not SuiteSubmission.objects.exists()
