"""Machines that share nothing but a database and an S3 bucket, and disks that fill up."""

import io
import random
import subprocess
import sys
from pathlib import Path

import boto3
import pytest
import requests
from django.core.files.base import ContentFile

from annotator.storage import StorageError
from annotator.storage.bucket import BLOCK_BYTES, Bucket
from annotator.storage.folder import Folder
from tests.backups.installations import PROJECT, files, inside, released, stored_files
from tests.processes import MANAGE, Process, Server, free_port, own_folder, turnmark, wait_until
from tests.services import listens
from tests.study import chat, jsonl


@pytest.fixture(scope="module")
def s3():
    """The environment that leads a client to a server on loopback, and nowhere else."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    env = {
        **dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), url),
        **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "testing"),
        **dict.fromkeys(("AWS_DEFAULT_REGION", "AWS_REGION"), "us-east-1"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
    }
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until(lambda: listens(port))
                boto3.client("s3", endpoint_url=url).create_bucket(Bucket="lab")
                yield env
            finally:
                server.kill()


@pytest.fixture(params=["folder", "bucket"])
def storage(request, tmp_path):
    if request.param == "folder":
        return Folder(tmp_path / "files")
    url = request.getfixturevalue("s3")["AWS_ENDPOINT_URL"]
    return Bucket(bucket_name="lab", location=tmp_path.name, endpoint_url=url)


def test_a_folder_and_a_bucket_behave_alike(storage):
    for name, content in [("m/a/x", b"old"), ("m/a/x", b"new"), ("m/a/empty", b""), ("m/ab/y", b"other")]:
        assert storage.save(name, ContentFile(content)) == name
    assert (storage.contents("m/a"), storage.contents("none")) == (["m/a/empty", "m/a/x"], [])
    with storage.local("m/a") as folder, storage.local("m/ab/y") as file, storage.local("none") as absent:
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"x": b"new", "empty": b""}
        assert (file.read_bytes(), absent.exists()) == (b"other", False)
    storage.delete_folder("m/a")
    assert storage.contents() == ["m/ab/y"]
    with pytest.raises(FileNotFoundError):
        storage.open("m/a/x")


def test_any_stretch_of_a_large_file_reads_as_it_was_written(storage):
    chance = random.Random(0)
    data = chance.randbytes(2 * BLOCK_BYTES + 1000)
    storage.save("large", io.BytesIO(data))
    with storage.open("large") as file:
        for start in [len(data) - 5, BLOCK_BYTES - 3, *chance.sample(range(len(data)), 4)]:
            file.seek(start)
            assert file.read(count := chance.randrange(2 * BLOCK_BYTES)) == data[start : start + count]
        file.seek(-BLOCK_BYTES - 7, io.SEEK_END)
        assert (file.read(), file.size) == (data[-BLOCK_BYTES - 7 :], len(data))


def test_a_bucket_gives_out_no_address_and_says_when_it_cannot_be_used(s3):
    absent = Bucket(bucket_name="absent", location="files", endpoint_url=s3["AWS_ENDPOINT_URL"])
    with pytest.raises(NotImplementedError):
        absent.url("recordings/a.mp3")
    with pytest.raises(StorageError, match=r"S3 bucket cannot be used \(NoSuchBucket\)"):
        absent.save("a", ContentFile(b"a"))


def test_machines_with_their_own_data_folders_work_through_a_bucket(
    s3, empty_postgresql, older_backup, tmp_path
):
    origin = older_backup.parent / "data"
    common = s3 | {"DATABASE_URL": empty_postgresql, "TURNMARK_STORAGE": "s3://lab/whole/"}
    assert (
        "set TURNMARK_SECRET_KEY"
        in turnmark(own_folder(tmp_path) | common, "export", "P", check=False).stderr
    )
    common["TURNMARK_SECRET_KEY"] = (origin / "secret-key").read_text()
    web, worker, trainer = (own_folder(tmp_path / name) | common for name in ("web", "worker", "trainer"))
    turnmark(web, "restore", older_backup)
    cookie, token = inside(web, "credentials('ada')")
    api = requests.Session()
    api.headers["Authorization"] = f"Bearer {token}"

    with Server(web, "--no-workers") as server, Process(worker, "worker", "--queue", "light"):
        sound, url = (
            next(origin.glob("files/recordings/*")).read_bytes(),
            f"{server.url}/projects/1/sessions/1/recording/",
        )
        asked = {"headers": {"Range": "bytes=30-99"}, "allow_redirects": False, "timeout": 30}
        part = requests.get(url, cookies={"sessionid": cookie}, **asked)
        assert (part.status_code, part.content) == (206, sound[30:100])
        assert requests.get(url, cookies={"sessionid": cookie}, timeout=30).content == sound
        assert requests.get(url, **asked).headers["Location"].startswith("/login/")

        uploads = f"{server.url}/api/projects/1/uploads/"
        upload = (
            f"{uploads}{api.post(uploads, files={'files': ('new.jsonl', jsonl(chat('new')))}).json()['id']}/"
        )
        wait_until(lambda: api.get(upload).json()["preview"])
        api.post(f"{upload}confirm/").raise_for_status()
        waiting = Bucket(bucket_name="lab", location="whole/uploads", endpoint_url=s3["AWS_ENDPOINT_URL"])
        wait_until(lambda: not waiting.contents())

    assert inside(trainer, "train_with_the_vector_file()") == ["done"]
    turnmark(worker, "propose", PROJECT)
    proposed = turnmark(web, "export", PROJECT, "--what", "proposals").stdout.splitlines()
    assert "model version 2" in next(line for line in proposed if '"id":"new"' in line)
    turnmark(web, "backup", tmp_path / "b")
    assert files(tmp_path / "b").items() > files(older_backup).items()
    assert not [*tmp_path.glob("*/files"), *tmp_path.glob("*/uploads"), *tmp_path.glob("*/*scratch/tmp*")]


def with_room_for(size):
    """Turnmark, in a process that the system lets write no larger file."""
    limit = f"import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    return (sys.executable, "-B", "-c", f"{limit}; runpy.run_path({str(MANAGE)!r}, run_name='__main__')")


def test_a_full_disk_leaves_the_earlier_backup_and_puts_off_an_upgrade(older_backup, tmp_path):
    env, cramped = released(tmp_path / "data"), with_room_for(100_000)
    (target := tmp_path / "out" / "b").parent.mkdir()
    target.write_bytes(older_backup.read_bytes())
    assert "no room" in turnmark(env, "backup", target, check=False, program=cramped).stderr
    assert (list(target.parent.iterdir()), target.read_bytes()) == ([target], older_backup.read_bytes())
    assert "was not upgraded" in turnmark(env, "export", PROJECT, check=False, program=cramped).stderr
    assert not list(Path(tmp_path, "data", "backups", "upgrades").iterdir())
    empty = own_folder(tmp_path / "empty")
    assert "no room" in turnmark(empty, "restore", target, check=False, program=cramped).stderr
    assert not stored_files(empty)


def test_a_full_disk_in_training_leaves_the_previous_model_in_use(tmp_path):
    env = released(tmp_path)
    before = inside(env, "exports()"), stored_files(env)
    # Enough for the database, but not for the weights.
    cramped, arguments = with_room_for(1_500_000), ("--segmenter", "crnn", "--tagger", "none")
    done = turnmark(env, "train", PROJECT, *arguments, check=False, program=cramped)
    assert (done.returncode, "The disk has no room" in done.stderr) == (1, True)
    inside(env, "forget_proposals()")
    turnmark(env, "propose", PROJECT)
    assert (inside(env, "exports()"), stored_files(env)) == before
    assert not list(tmp_path.glob("*scratch/tmp*"))
