"""What an operator gets by default, seen from outside."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from annotator.datadir import clear_old_scratch, data_dir
from annotator.logs import TextFreeFormatter
from modelsvc.methods import DEFAULT_ENCODER
from tests.processes import MANAGE, Server, turnmark

HOST = "turnmark.example.org"
PUBLIC = {"TURNMARK_URL": f"HTTPS://{HOST}/"}


def python(script, **env):
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "annotator.settings"} | env
    return subprocess.run(
        [sys.executable, "-c", script], env=env, cwd=MANAGE.parent, capture_output=True, text=True
    )


def test_djangos_deployment_check_finds_nothing_and_has_nothing_silenced():
    done = turnmark(PUBLIC, "check", "--deploy", "--fail-level", "DEBUG")
    assert "no issues (0 silenced)" in done.stdout


def test_behind_a_proxy_only_https_and_the_named_host_are_served(transactional_db, same_database):
    with Server(same_database | PUBLIC, "--no-workers") as server:

        def ask(path, host=HOST, method="GET", data=None, **headers):
            headers = {"Host": host} | {name.replace("_", "-"): value for name, value in headers.items()}
            return requests.request(
                method, server.url + path, headers=headers, data=data, allow_redirects=False
            )

        page = ask("/login/")
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
        assert ask("/login/", host="elsewhere.example.org").status_code == 400
        assert ask("/login/", X_Forwarded_Proto="http").headers["Location"] == f"https://{HOST}/login/"
        assert ask("/healthz", X_Forwarded_Proto="http").status_code == 200
        token = page.headers["Set-Cookie"].split(";")[0].partition("=")[2]
        form = {"method": "POST", "data": {"csrfmiddlewaretoken": token}, "Cookie": f"csrftoken={token}"}
        assert ask("/login/", Origin=f"https://{HOST}", **form).status_code == 200
        assert ask("/login/", Origin="https://elsewhere.example.org", **form).status_code == 403


def test_with_no_address_given_other_host_names_are_turned_away(client, db):
    assert client.get("/login/", headers={"Host": HOST}).status_code == 400


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TURNMARK_URL", HOST),
        ("TURNMARK_URL", "https://example.org/turnmark"),
        ("TURNMARK_IDLE_MINUTES", "0"),
        ("TURNMARK_IDLE_MINUTES", "half an hour"),
        ("TURNMARK_REQUIRE_TWO_FACTOR", "required"),
        ("TURNMARK_OIDC_ISSUER", "http://example.org"),
    ],
)
def test_a_setting_that_cannot_be_meant_stops_the_start_and_is_named(name, value):
    assert python("import annotator.settings", **{name: value}).stderr.startswith(f"{name} must")


def test_a_setting_is_taken_as_it_is_and_an_empty_one_is_the_default():
    script = "from annotator.settings import *; print(SECRET_KEY, ENCODERS, NAME_MODEL)"
    env = {"TURNMARK_ENCODER": "", "TURNMARK_NAME_MODEL": "", "TURNMARK_OTHER_ENCODERS": "a/b, c/d"}
    shown = python(script, TURNMARK_SECRET_KEY="$x7", **env).stdout
    assert shown == f"$x7 {[DEFAULT_ENCODER, 'a/b', 'c/d']} dslim/bert-base-NER\n"


def test_a_one_time_link_that_meets_an_error_stays_out_of_the_log(client, db, caplog, monkeypatch):
    monkeypatch.setattr("django.db.models.QuerySet._fetch_all", lambda self: 1 / 0)
    caplog.handler.setFormatter(TextFreeFormatter())
    with pytest.raises(ZeroDivisionError):
        client.get("/reset/open-sesame/")
    assert "/reset/" in caplog.text and "open-sesame" not in caplog.text


def test_the_web_process_loads_nothing_for_single_sign_on_or_codes_until_it_is_used():
    script = """
import sys, annotator.wsgi, annotator.urls
print(sorted({"jwt", "fido2", "qrcode", "oauthlib", "cryptography"} & sys.modules.keys()))
"""
    assert python(script).stdout == "[]\n"


@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o1777, 0o1777)])
def test_a_data_folder_that_was_made_beforehand_becomes_private_unless_it_is_everybodys(
    tmp_path, monkeypatch, before, after
):
    tmp_path.chmod(before)
    monkeypatch.setenv("TURNMARK_DATA_DIR", str(tmp_path))
    assert stat.S_IMODE(data_dir().stat().st_mode) == after


def test_temporary_files_stay_in_the_data_folder_and_those_left_behind_are_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv("TURNMARK_DATA_DIR", str(tmp_path))
    script = (
        "import annotator.wsgi, tempfile; print(*(tempfile.mkdtemp() for _ in 'ab'), tempfile.mkstemp()[1])"
    )
    in_use, *left = map(Path, python(script).stdout.split())
    assert in_use.parent.parent == tmp_path
    for path in left:
        os.utime(path, (0, 0))
    clear_old_scratch()
    assert list(in_use.parent.iterdir()) == [in_use]
