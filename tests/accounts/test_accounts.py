import html
import re

import pytest
from rest_framework.exceptions import Throttled

from sightbench.core.errors import Refusal
from sightbench.site.accounts.models import Token, User
from sightbench.site.accounts.people import change_account
from sightbench.site.accounts.rate_limits import limit_rate
from sightbench.site.accounts.roles import may_run_code
from tests.support.services import free_port
from tests.support.site import Site

PASSWORD = "a long tile phrase"


def sign_up(client, name="Newcomer"):
    fields = {"username": name, "email": "new@example.org", "password1": PASSWORD}
    client.post("/accounts/signup/", fields | {"password2": PASSWORD})
    return User.objects.get(username=name.lower())


def test_a_new_account_runs_no_code_until_a_maintainer_approves_it(client, people):
    user = sign_up(client)
    assert not may_run_code(user)
    assert user.team.name == "newcomer"
    client.force_login(people.maintainer)
    client.post(f"/people/{user.pk}/", {"role": "researcher"})
    user.refresh_from_db()
    assert may_run_code(user)


def test_approval_can_be_switched_off(client, db, settings):
    settings.APPROVE_ACCOUNTS = False
    assert may_run_code(sign_up(client))


def test_a_password_can_be_reset_by_mail(client, db, mailoutbox):
    user = sign_up(client)
    client.logout()
    client.post("/accounts/password/reset/", {"email": "NEW@example.org"})
    form = client.get(link := re.search(r"http://\S+", mailoutbox[0].body)[0]).url
    client.post(form, {"password1": "another phrase", "password2": "another phrase"})
    user.refresh_from_db()
    assert user.check_password("another phrase")
    assert "This link no longer works" in client.get(link, follow=True).text


def test_guessing_a_password_locks_sign_in(client, db):
    sign_up(client)
    client.logout()
    for password in [*["wrong"] * 5, PASSWORD]:
        reply = client.post("/accounts/login/", {"login": "newcomer", "password": password})
    assert "Too many failed login attempts" in reply.text


def test_a_token_is_stored_hashed_and_stops_working_when_revoked(client, people):
    client.force_login(people.researcher)
    page = client.post("/account/tokens/", {"token-name": "ci"}, follow=True)
    secret = re.search(r"sb_[\w-]+", page.text)[0]
    client.logout()
    assert secret not in str(list(Token.objects.values()))
    bearer = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/account/", headers=bearer).json()["username"] == "researcher"
    client.delete(f"/api/account/tokens/{Token.objects.get().pk}/", headers=bearer)
    assert client.get("/api/account/", headers=bearer).status_code == 401


def test_a_suspended_accounts_token_is_refused(client, people):
    client.force_login(people.researcher)
    secret = client.post("/api/account/tokens/", {"name": "ci"}).json()["token"]
    change_account(people.researcher, active=False)
    assert (
        client.get("/api/account/", headers={"Authorization": f"Bearer {secret}"}).status_code
        == 401
    )


def test_the_last_maintainer_stays(people):
    with pytest.raises(Refusal, match="needs a maintainer"):
        change_account(people.maintainer, role="researcher")
    assert User.objects.get(username="maintainer").role == "maintainer"


@pytest.mark.parametrize("change", [{"active": "false"}, {"role": "organiser"}])
def test_the_last_maintainer_is_told_so_on_the_form(client, people, change):
    client.force_login(people.maintainer)
    page = client.post(f"/people/{people.maintainer.pk}/", change).text
    assert "needs a maintainer" in page and "Save the role" in page
    assert "suspended</span>" not in page
    assert f'value="{change.get("role", "maintainer")}" checked' in page


def test_a_researcher_can_be_made_a_visitor_again(client, people):
    client.force_login(people.maintainer)
    address = f"/people/{people.outsider.pk}/"
    assert 'value="visitor"' in client.get(address).text
    assert "outsider is now: visitor" in client.post(address, {"role": "visitor"}, follow=True).text
    assert not may_run_code(User.objects.get(username="outsider"))


def test_signing_in_leads_back_to_the_page(client, db):
    def link(page, text):
        return html.unescape(re.search(rf'href="([^"]*)">{text}<', client.get(page).text)[1])

    sign_up(client)
    client.logout()
    form = link(link("/search/?q=a%26b", "Sign up"), "Sign in")
    assert client.post(form, {"login": "newcomer", "password": PASSWORD}).url == "/search/?q=a%26b"


def test_a_rate_is_counted_for_each_person(people):
    for person in (people.researcher, people.researcher, people.outsider):
        limit_rate(person, "uploads", "2/h")
    with pytest.raises(Throttled):
        limit_rate(people.researcher, "uploads", "2/h")


def test_providers_set_in_the_environment_are_offered_at_sign_in(migrated_home):
    prefixes = ("GITHUB", "ORCID", "OIDC")
    keys = {f"{each}_CLIENT_{part}": "x" for each in prefixes for part in ("ID", "SECRET")}
    site = Site(migrated_home, **keys, OIDC_SERVER_URL="http://127.0.0.1", OIDC_NAME="Campus")
    script = """from django.test import Client
print(Client(SERVER_NAME="localhost").get("/accounts/login/").text)"""
    page = site.run("shell", "-c", script).stdout
    assert all(name in page for name in ("GitHub", "Orcid", "Campus"))


def test_while_redis_is_down_sign_in_works_and_rates_are_still_counted(client, db, settings):
    nowhere = f"redis://127.0.0.1:{free_port()}/0"
    settings.CACHES = {
        "default": {"BACKEND": "sightbench.site.accounts.counters.Counters", "LOCATION": nowhere}
    }
    user = sign_up(client)
    client.logout()
    client.post("/accounts/login/", {"login": "newcomer", "password": PASSWORD})
    assert client.get("/api/account/").json()["username"] == "newcomer"
    limit_rate(user, "outage", "1/h")
    with pytest.raises(Throttled):
        limit_rate(user, "outage", "1/h")
