import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotator.actions import projects
from tests.study import chat, client_for, jsonl

SOUND = bytes(range(100))


@pytest.fixture
def url(study):
    study.add(chat("one"))
    url = f"{study.url}sessions/{study.session('one').pk}/recording/"
    client_for("ada").post(f"{url}change/", {"recording": SimpleUploadedFile("Jo Bloggs.MP3", SOUND)})
    return url


@pytest.mark.parametrize(
    ("asked", "first", "last"),
    [("0-", 0, 99), ("10-19", 10, 19), ("0-0", 0, 0), ("90-500", 90, 99), ("-5", 95, 99), ("-500", 0, 99)],
)
def test_a_range_gives_those_bytes(url, asked, first, last):
    response = client_for("kim").get(url, headers={"Range": f"bytes={asked}"})
    assert (response.status_code, response["Content-Range"]) == (206, f"bytes {first}-{last}/100")
    assert (response.content, response["Content-Type"]) == (SOUND[first : last + 1], "audio/mpeg")


def test_no_range_gives_the_whole_and_a_range_past_the_end_is_refused(url):
    response = client_for("kim").get(url)
    assert b"".join(response) == SOUND
    assert "Bloggs" not in str(response.headers)
    assert client_for("kim").get(url, headers={"Range": "bytes=100-"}).status_code == 416


def test_a_file_that_is_no_recording_leaves_the_earlier_one(url):
    response = client_for("ada").post(
        f"{url}change/", {"recording": SimpleUploadedFile("a.html", b"<p>")}, follow=True
    )
    assert "Browsers can play" in response.text
    assert b"".join(client_for("kim").get(url)) == SOUND


def test_deleting_the_project_deletes_its_work_and_files(study, url, django_capture_on_commit_callbacks):
    name = study.session("one").recording.name
    study.submit(study.open("kim", "one"))
    with django_capture_on_commit_callbacks(execute=True):
        projects.delete_project(study.project)
    assert not default_storage.exists(name)
    assert client_for("kim").get(url).status_code == 404


def attach_many(study, *names):
    files = [SimpleUploadedFile(name, name.encode()) for name in names]
    page = client_for("ada").post(f"{study.url}import/recordings/", {"recordings": files}, follow=True)
    held = {each.name: each.recording.read() for each in study.project.sessions.exclude(recording="")}
    return page.text, held


def test_recordings_find_their_sessions_by_id_or_chat_media_and_replace_none(study, url):
    study.add(chat("P07"), chat("visit") | {"meta": {"media": "tape3, audio"}})
    said, held = attach_many(study, "p07.mp3", "tape3.wav", "one.mp3", "stray.mp3")
    assert held == {"one": SOUND, "P07": b"p07.mp3", "visit": b"tape3.wav"}
    for words in ("Attached 2 recordings", "no single session: “stray.mp3”", "already: “one.mp3”"):
        assert words in said


@pytest.mark.parametrize("second", ["one.wav", "notes.txt"])
def test_a_bad_batch_of_recordings_attaches_none(study, second):
    study.add(chat("one"))
    said, held = attach_many(study, "one.mp3", second)
    assert "so nothing was" in said
    assert not held


def test_the_api_attaches_many_and_names_what_it_left_out(study, url):
    study.add(chat("two"))
    files = [SimpleUploadedFile(name, SOUND) for name in ("two.mp3", "one.mp3", "stray.mp3")]
    answer = client_for("ada").post(f"{study.api}recordings/", {"files": files})
    assert answer.json() == {"attached": ["two.mp3"], "unmatched": ["stray.mp3"], "had_one": ["one.mp3"]}
    assert study.session("two").recording.read() == SOUND


def test_the_command_attaches_recordings_with_their_sessions_or_stores_nothing(study, tmp_path, capsys):
    sessions = tmp_path / "sessions.jsonl"
    sessions.write_bytes(jsonl(chat("one"), chat("two")))
    for name in ("one.mp3", "two.wav", "stray.mp3", "notes.txt"):
        (tmp_path / name).write_bytes(name.encode())

    def run(*before, recordings):
        call_command("import", *before, "--recordings", *(tmp_path / name for name in recordings.split()))
        return {each.name: each.recording and each.recording.read() for each in study.project.sessions.all()}

    for bad, complaint in (("notes.txt", "so nothing was"), ("lost.mp3", "No such file")):
        with pytest.raises(CommandError, match=complaint):
            run("Study", sessions, recordings=f"one.mp3 {bad}")
    with pytest.raises(CommandError, match="no project"):
        run("Stdy", recordings="one.mp3")
    assert run("Study", sessions, "--preview", recordings="one.mp3") == {}
    assert run("Study", sessions, recordings="one.mp3 stray.mp3")["one"] == b"one.mp3"
    assert "no single session: “stray.mp3”" in capsys.readouterr().err
    assert run("Study", recordings="two.wav") == {"one": b"one.mp3", "two": b"two.wav"}
