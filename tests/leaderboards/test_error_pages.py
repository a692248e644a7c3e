from django.test import Client
from django.views.defaults import server_error


def test_the_page_for_a_fault_needs_no_database(rf):
    assert "Something broke on our side" in server_error(rf.get("/")).text


def test_an_expired_form_says_what_to_do(db):
    reply = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert reply.status_code == 403 and "load the page again" in reply.text


def test_an_unknown_endpoint_says_in_json_where_the_others_are(db, client):
    assert "/api/docs/" in client.get("/api/nothing/").json()["detail"]
    assert client.get("/api/boards").status_code == 301


def test_a_site_without_mail_does_not_promise_a_reset_message(db, client, settings):
    assert "send you an email" in client.get("/accounts/password/reset/").text
    settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    assert "sends no mail" in client.get("/accounts/password/reset/").text
