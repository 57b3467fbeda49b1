"""The Compose file's commands and the proxy's configuration, run on loopback without containers."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import yaml

from deploy.web_requirements import LEFT_OUT
from tests import services
from tests.processes import Process, Server, free_port, own_folder, wait_until
from tests.scripts import first_admins_script
from tests.study import chat, jsonl

DEPLOY = Path(__file__).resolve().parent.parent / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


@contextmanager
def proxy(url, upstream, folder):
    """Gives the certificate of its own authority, and its log."""
    if not shutil.which("caddy"):
        pytest.skip("Caddy is not installed")
    settings = (DEPLOY / "Caddyfile").read_text().replace("web:8000", upstream)
    local = f"admin off\n\tdefault_bind 127.0.0.1\n\thttp_port {free_port()}"
    (folder / "Caddyfile").write_text(settings.replace("admin off", local))
    env = {"TURNMARK_URL": url, "TURNMARK_TLS": "internal", "HOME": str(folder), "PATH": os.environ["PATH"]}
    log = folder / "proxy.log"
    with log.open("w") as file, subprocess.Popen(["caddy", "run"], cwd=folder, env=env, stderr=file) as caddy:
        try:
            wait_until(lambda: caddy.poll() is not None or "certificate obtained" in log.read_text())
            assert caddy.poll() is None, log.read_text()
            yield next(folder.rglob("root.crt")), log
        finally:
            caddy.kill()


def as_in_the_web_image(folder):
    """An environment in which the libraries that the image leaves out cannot be imported."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({LEFT_OUT}))")
    return {"PYTHONPATH": str(folder)}


def test_the_services_work_together_behind_tls_and_the_web_image_needs_no_torch(tmp_path):
    url = f"https://localhost:{free_port()}"
    images = {"web": as_in_the_web_image(tmp_path / "web"), "models": {}}
    with ExitStack() as stack:
        env = own_folder(tmp_path / "data") | {
            "DATABASE_URL": stack.enter_context(services.PostgreSQL()).url,
            "REDIS_URL": stack.enter_context(services.Redis()).url,
            "TURNMARK_URL": url,
        }

        def start(kind, name, skip=0):
            service = SERVICES[name]
            command = [word.replace("0.0.0.0", "127.0.0.1") for word in service["command"][skip:]]
            return stack.enter_context(kind(env | images[service["build"]["target"]], *command))

        web = start(Server, "web", skip=1)
        workers = [start(Process, name) for name in ("light", "proposals", "training-gpu")]
        authority, log = stack.enter_context(proxy(url, web.url.removeprefix("http://"), tmp_path))

        script = first_admins_script(web, str(authority))
        assert all(cookie.secure for cookie in script.cookies)
        project = script.post(f"{url}/api/projects/", json={"name": "Study", "codebook": "misc"}).json()["id"]
        api = f"{url}/api/projects/{project}/"
        assert script.post(
            f"{api}import/", files={"files": ("s.jsonl", jsonl(chat("one", "ab"), chat("two")))}
        ).ok
        wait_until(lambda: script.get(f"{api}agreement/").ok)
        coding = script.post(f"{api}next/").json()["coding"]
        pages = ["", "models/", "experiments/", "agreement/", "analysis/", "import/", "export/"]
        addresses = [f"/codings/{coding}/", *(f"/projects/{project}/{page}" for page in pages)]
        assert [address for address in addresses if not script.get(url + address).ok] == []
        wait_until(lambda: "No worker" not in script.get(f"{url}/site/workers/").text)

        web.stop()
        assert script.get(f"{api}search/?q=zanzibar").status_code == 502
        assert "502" in log.read_text() and "zanzibar" not in log.read_text()
    assert not any("Traceback" in each.output or "File " in each.output for each in (web, workers[0]))


def test_the_web_images_requirements_leave_out_only_the_neural_libraries():
    listed = subprocess.check_output([sys.executable, DEPLOY / "web_requirements.py"], text=True)
    assert "\ndjango>" in listed and "torch" not in listed and "transformers" not in listed


def test_the_fetched_encoder_can_be_read_by_another_user(encoder, tmp_path):
    shutil.copytree(encoder, private := tmp_path / "private")
    private.chmod(0o700)
    env = os.environ | {"TURNMARK_ENCODER_FOLDER": str(private)}
    subprocess.run(
        [sys.executable, DEPLOY / "fetch_encoder.py", tmp_path / "copy"], env=env, umask=0o22, check=True
    )
    assert all(path.stat().st_mode & 0o4 for path in (tmp_path / "copy", tmp_path / "copy" / "config.json"))
