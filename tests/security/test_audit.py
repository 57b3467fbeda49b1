import csv
import io
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.actions import accounts, audit, projects, team
from annotator.models import Act, AuditEvent
from tests.security.people import PASSWORD, logged, sign_in, site_admin, with_password
from tests.study import chat, client_for, jsonl, run_jobs, user


def script_for(name):
    return Client(headers={"Authorization": f"Bearer {accounts.issue_token(user(name), 'script')}"})


def shown(client, url, **asked):
    return [(event.act, event.actor, event.person) for event in client.get(url, asked).context["shown"]]


def test_signing_in_and_out_is_recorded_and_what_a_stranger_types_is_not(study):
    with_password("kim")
    sign_in("Kim", "a guess")
    sign_in(PASSWORD.replace(" ", ""), "kim")
    sign_in("kim").post("/logout/")
    assert logged("act", "actor", "person", "detail", address="127.0.0.1") == [
        ("sign-in-failed", "", "kim", "Wrong password"),
        ("sign-in-failed", "", "", "No such account"),
        ("signed-in", "kim", "kim", "Password"),
        ("signed-out", "kim", "kim", ""),
    ]


def test_hammering_a_locked_account_does_not_fill_the_log(study):
    for _ in range(20):
        sign_in("kim", "a guess")
    assert logged("detail", act="sign-in-failed")[-2:] == [
        "Wrong password",
        "Locked out after too many tries",
    ]
    assert len(logged("pk", act="sign-in-failed")) <= 11


def test_changes_of_role_are_recorded_unless_they_are_refused(study):
    ada = client_for("ada")
    ada.post(f"{study.url}team/{study.member('kim').pk}/", {"role": "reviewer", "active": "on"})
    ada.post(f"{study.url}team/{study.member('lee').pk}/", {"role": "coder"})
    ada.post(f"{study.url}team/{study.member('ada').pk}/", {"role": "coder", "active": "on"})
    client_for("lee").post(f"/join/{accounts.invite(study.project, 'admin')}/")
    assert logged("actor", "person", "detail", act="role") == [
        ("ada", "kim", "From coder to reviewer"),
        ("ada", "lee", "From coder to no access"),
        ("lee", "lee", "From no access to admin"),
    ]


def test_a_look_at_a_session_is_recorded_once_whether_by_page_or_token(study):
    study.add(chat("one"))
    session, coding = study.session("one").pk, study.open("kim", "one").pk
    rex = client_for("rex")
    for _ in range(2):
        rex.get(f"{study.url}sessions/{session}/")
        rex.get(f"/codings/{coding}/")
        script_for("ada").get(f"/api/codings/{coding}/")
        client_for("lee").get(f"/codings/{coding}/")
    assert logged("actor", "via", "session_number", "person", act="viewed", project=study.project) == [
        ("rex", "page", session, ""),
        ("rex", "page", session, "kim"),
        ("ada", "api", session, "kim"),
    ]
    AuditEvent.objects.update(time=timezone.now() - timedelta(minutes=11))
    rex.get(f"/codings/{coding}/")
    assert len(logged("pk", act="viewed")) == 4


def test_imports_and_exports_are_recorded_from_pages_the_api_and_commands(study, tmp_path):
    def upload(name):
        return {"files": SimpleUploadedFile("sessions.jsonl", jsonl(chat(name, ["a"])))}

    ada, script = client_for("ada"), script_for("ada")
    preview = ada.post(f"{study.url}import/", upload("one")).url
    run_jobs()
    ada.post(preview, {"confirm": "", "job": study.project.uploads.get().job_id})
    run_jobs()
    script.post(f"{study.api}import/", upload("two"))
    (tmp_path / "in.jsonl").write_bytes(jsonl(chat("three")))
    call_command("import", "Study", tmp_path / "in.jsonl", "--preview")
    call_command("import", "Study", tmp_path / "in.jsonl")
    assert logged("via", act="imported") == ["worker", "api", "command"]
    assert logged("actor", act="imported")[:2] == ["ada", "ada"]

    ada.get(f"{study.url}export/download/", {"format": "jsonl"})
    script.get(f"{study.api}export/")
    call_command("export", "Study", output=tmp_path / "out.jsonl")
    ada.get(f"{study.url}codebook/csv/")
    whole = "jsonl, final: 2 sessions. Left out: 1 not coded yet."
    assert logged("via", "detail", act="exported", project=study.project) == [
        ("page", whole),
        ("api", whole),
        ("command", whole),
        ("page", "Downloaded: codebook csv"),
    ]


def test_removing_text_is_recorded_without_the_text_and_outlives_the_session(study):
    study.add(chat("Zebedee"), chat("other"))
    ada, session = client_for("ada"), study.session("Zebedee").pk
    message = f"{study.url}sessions/{session}/messages/1/"
    ada.get(f"{study.url}search/", {"words": "Takeaways"})
    ada.post(message, {"fix": "", "speaker": "Client", "text": "I want to cook. Takeaways!", "revision": 0})
    ada.post(message, {"redact": "", "words": "Takeaways", "stand_in": "[food]"})
    ada.post(f"{study.url}privacy/", {"words": "eating", "stand_in": "[food]", "confirm": ""})
    assert "Zebedee" in ada.get(f"{study.url}audit/").text
    ada.post(f"{study.url}privacy/erase/", {"session": session, "confirmation": "erase"})
    assert logged("act", "session_number", actor="ada", via="page") == [
        ("excerpts", None),
        ("corrected", session),
        ("redacted", session),
        ("redacted", None),
        ("erased", session),
    ]
    everything = str(list(AuditEvent.objects.values())) + ada.get(f"{study.url}audit/").text
    assert not [word for word in ("Zebedee", "Takeaways", "eating", "[food]") if word in everything]


def test_a_change_of_model_is_put_down_to_whoever_asked(study):
    study.add(*(chat(f"coded {n}", ["a"]) for n in range(3)))
    script_for("ada").post(f"{study.api}train/", {"segmenter": "crf", "tagger": "none"}, "application/json")
    run_jobs()
    client_for("ada").post(f"{study.url}models/{study.project.versions.get().pk}/use/")
    assert logged("actor", "via", act="model") == [("ada", "worker"), ("ada", "page")]


def test_the_log_outlives_a_project_and_an_account(study):
    client_for("ada").post(f"{study.url}team/{study.member('kim').pk}/", {"role": "coder"})
    projects.delete_project(study.project)
    user("ada").delete()
    assert logged("actor", "project_name", "person", act="role") == [("ada", "Study", "kim")]
    assert logged("detail", act="project") == ["Created", "Deleted"]
    site_admin()
    assert "Study (deleted)" in client_for("root").get("/site/audit/").text


def test_an_admin_sees_their_project_and_its_members_sign_ins_since_they_joined(study):
    elsewhere = projects.create_project(with_password("noor"), "Elsewhere")
    team.add_member(elsewhere, user("kim"), "coder")
    projects.delete_project(elsewhere)
    sign_in("noor", "a guess")
    team.add_member(study.project, user("noor"), "coder")
    sign_in("noor")
    ada, url = client_for("ada"), f"{study.url}audit/"
    assert [act for act, _, _ in shown(ada, url, who="NOOR")] == ["signed-in", "joined"]
    assert len(shown(ada, url, who="kim")) == 1
    site_admin()
    assert len(shown(client_for("root"), "/site/audit/", who="noor")) == 4


def test_the_log_is_filtered_and_paged(study):
    study.add(chat("one"))
    session = study.session("one").pk
    for _ in range(70):
        audit.record(Act.VIEWED, study.project, session=session)
    AuditEvent.objects.filter(act="joined").update(time="2020-02-29T23:59:59Z")
    ada, url = client_for("ada"), f"{study.url}audit/"
    assert [len(shown(ada, url, session="one", page=page)) for page in (1, 2)] == [50, 20]
    assert len(shown(ada, url, session=f"#{session}", act="viewed", page=2)) == 20
    assert len(shown(ada, url, first_day="2020-02-29", last_day="2020-02-29")) == 4
    assert shown(ada, url, session="9" * 40) == shown(ada, url, who="\0") == []
    assert "valid date" in ada.get(url, {"first_day": "soon", "csv": 1}).text


def test_the_csv_has_what_the_filter_shows_and_no_formula(study):
    study.add(chat("=1+1"))
    team.add_member(study.project, user("@kim"), "coder")
    client_for("@kim").get(f"{study.url}sessions/{study.session('=1+1').pk}/")
    response = client_for("ada").get(f"{study.url}audit/", {"act": "viewed", "csv": 1})
    [row] = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert (row["who"], row["session"], row["event"]) == ("'@kim", "'=1+1", "viewed")
    assert logged("actor", "detail", act="exported") == [("ada", "Downloaded: audit log")]


def test_only_a_proxy_is_believed_about_where_a_visitor_is(study, settings):
    claim = {"X-Forwarded-For": "192.0.2.1, 198.51.100.7"}
    client_for("kim").post("/logout/", headers=claim)
    settings.BEHIND_PROXY = True
    client_for("kim").post("/logout/", headers=claim)
    assert logged("address", act="signed-out") == ["127.0.0.1", "198.51.100.7"]


def test_making_and_downloading_a_backup_are_recorded(transactional_db, tmp_path):
    site_admin()
    root = client_for("root")
    root.post(reverse("backups"))
    run_jobs()
    root.get(reverse("download-backup")).close()
    call_command("backup", tmp_path / "backup.zip")
    assert logged("act", "via") == [("backed-up", "worker"), ("exported", "page"), ("backed-up", "command")]
    assert logged("actor")[:2] == ["root", "root"]
