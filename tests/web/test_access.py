import re
from dataclasses import replace

import pytest
from fastapi import HTTPException
from starlette.testclient import TestClient

from hermes.access.audit import AuditLog
from hermes.access.users import User, Users
from hermes.ports.backend import Backend
from hermes_web.access.attempts import MOST_FOR_A_NAME, WINDOW_SECONDS, Attempts
from hermes_web.access.signing_in import first_link
from hermes_web.access.site import Site
from hermes_web.app import web_app
from tests.documents import shelve, tagged

PASSWORD = "a long pass phrase"


def operations(admin):
    paths = admin.get("/api/openapi.json").json()["paths"]
    return [(method, path) for path, methods in paths.items() if path.startswith("/api") for method in methods]


def test_all_of_the_api_needs_a_user(admin, browser):
    calls = [*operations(admin), ("get", "/api"), ("get", "/api/openapi.json"), ("post", "/api/unknown")]
    assert len(calls) > 30
    assert {browser.request(method, re.sub("{.*}", "x", path)).status_code for method, path in calls} == {401}
    assert browser.get("/api/me", headers={"Authorization": "Bearer guess"}).status_code == 401


def test_a_reader_changes_nothing_but_their_own(admin, reader):
    own = re.compile("/api/(me|session|alerts|watchlists|annotate|verdicts)")
    calls = [(method, path) for method, path in operations(admin) if method != "get" and not own.match(path)]
    calls += [("get", path) for path in ("/api/failed", "/api/sources", "/api/audit")]
    assert {reader.request(method, re.sub("{.*}", "x", path)).status_code for method, path in calls} == {403}


def test_a_reader_added_before_the_first_start_does_not_cost_the_admin_their_link(backend, browser):
    Users(backend.store).put(User(name="ana"))
    browser.get(first_link(backend.store, ""), follow_redirects=False)
    assert browser.get("/api/me").json()["user"]["role"] == "admin"


def test_the_first_link_works_once_and_stops_when_there_is_a_password(backend, browser):
    link = first_link(backend.store, "http://localhost:8700")
    cookie = browser.get(link, follow_redirects=False).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert browser.get("/api/me").json()["has_password"] is False
    assert browser.get(link, follow_redirects=False).headers["location"] == "/?link=expired"
    assert browser.put("/api/me/password", json={"new": "short"}).status_code == 400
    assert browser.put("/api/me/password", json={"new": PASSWORD}).status_code == 200
    assert browser.put("/api/me/password", json={"new": PASSWORD, "current": "wrong"}).status_code == 403
    assert first_link(backend.store, "") is None


def test_passwords_sessions_and_tokens(hermes, backend, browser, home):
    hermes("user", "add", "Ana", "--password", stdin=PASSWORD + "\n")
    token = hermes("user", "token", "ana").stdout.strip()
    assert browser.post("/sign-in", json={"name": "ana", "password": "wrong"}).status_code == 401
    assert browser.post("/sign-in", json={"name": "ANA", "password": PASSWORD}).json()["role"] == "reader"
    (session,) = browser.cookies.values()
    stored = b"".join(path.read_bytes() for path in home.glob("store.sqlite*"))
    assert not any(secret.encode() in stored for secret in (PASSWORD, token, session))
    assert browser.get("/api/me", headers={"Authorization": f"Bearer {session}"}).status_code == 401

    browser.delete("/api/session")
    assert browser.get("/api/me", headers={"Cookie": f"hermes_session_8700={session}"}).status_code == 401
    assert browser.get("/api/me", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    hermes("user", "remove", "ana")
    hermes("user", "add", "ana")
    assert browser.get("/api/me", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    actions = [(entry.user, entry.action) for entry in AuditLog(backend.store).newest_first()]
    assert [action for user, action in actions if user == "ana"] == ["sign-in", "sign-in refused"]


def test_a_token_cannot_turn_itself_into_a_password(reader):
    assert reader.put("/api/me/password", json={"new": PASSWORD}).status_code == 403


def test_guesses_are_limited_until_the_window_passes():
    now = [0.0]
    attempts = Attempts(lambda: now[0])
    for number in range(MOST_FOR_A_NAME):
        attempts.begin("ana", f"192.0.2.{number}")
    with pytest.raises(HTTPException, match="429"):
        attempts.begin("ana", "192.0.2.99")
    attempts.begin("ben", "192.0.2.1")
    now[0] += WINDOW_SECONDS
    attempts.begin("ana", "192.0.2.1")


def test_another_site_cannot_act_with_the_cookie(backend, browser):
    browser.get(first_link(backend.store, ""), follow_redirects=False)
    assert (
        browser.put("/api/me/follows", json={"entities": []}, headers={"Sec-Fetch-Site": "same-site"}).status_code
        == 403
    )
    del browser.headers["X-Requested-With"]
    assert browser.put("/api/me/follows", json={"entities": []}).status_code == 403
    assert browser.post("/sign-in", json={"name": "admin", "password": PASSWORD}).status_code == 403


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("[::1]:8700", 200), ("rebound.example", 400), ("", 400), ("[", 400)]
)
def test_only_known_host_names_are_answered(browser, host, status):
    response = browser.get("/health", headers={"Host": host})
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("header", "peer", "status"), [("X-User", "10.1.2.3", 200), ("X-User", "192.0.2.1", 401), (None, "10.1.2.3", 401)]
)
def test_only_a_trusted_proxy_may_name_the_user(settings, header, peer, status):
    with Backend(replace(settings, trusted_proxies=("10.0.0.0/8",), proxy_user_header=header)) as backend:
        Users(backend.store).put(User(name="ana"))
        client = TestClient(web_app(Site(backend, 8700)), "http://localhost", client=(peer, 1))
        assert client.get("/api/me", headers={"X-User": "ana", "X-Forwarded-For": "10.1.2.3"}).status_code == status


def test_an_admin_is_kept_to_their_own_collections(backend, client_of):
    shelve(backend, [tagged("mail", "words", collection="private")])
    limited = client_of("lim", role="admin")
    assert limited.delete("/api/documents/mail").status_code == 404
    assert limited.delete("/api/documents?q=*").json()["matched"] == 0
    receipt = limited.post("/api/documents?collection=private", json={"text": "planted"}).json()
    assert (receipt["ids"], len(receipt["failed"])) == ([], 1)
    assert limited.get("/api/audit").status_code == 403
