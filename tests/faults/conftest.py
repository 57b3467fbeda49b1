from contextlib import ExitStack

import pytest

from annotator.models import Job, Project
from tests import services
from tests.faults.rig import PROGRAM, Signals
from tests.processes import Process, Server, wait_until


class Site:
    """Starts real processes on the tests' database, and queues jobs for them."""

    def __init__(self, env, stack):
        self.env, self.stack = env, stack
        self.signals = Signals(env["SIGNALS"])

    def serve(self, *options):
        return self._start(Server(self.env, *options, program=PROGRAM))

    def worker(self, queue="light", *options, **env):
        return self._start(Process(self.env | env, "worker", "--queue", queue, *options, program=PROGRAM))

    def _start(self, process):
        # Shown if the test fails.
        self.stack.callback(lambda: print(process.output))
        self.stack.callback(process.kill)
        return process.start()

    def job(self, does="nothing", queue="light"):
        """In a project of its own. It is not sent, as if the broker had lost it."""
        project = Project.objects.create(name=f"Project {Project.objects.count()}")
        return Job.objects.create(project=project, kind="rigged", queue=queue, params={"does": does})

    def ended(self, job):
        wait_until(lambda: not Job.objects.get(pk=job.pk).is_active, 180)
        return Job.objects.get(pk=job.pk)

    def ran_once(self, job):
        job = self.ended(job)
        return (job.state, job.project.description, self.signals.count(f"started {job.pk}")) == (
            "done",
            "x",
            1,
        )


@pytest.fixture
def site(transactional_db, same_database, tmp_path):
    env = same_database | {"SIGNALS": str(tmp_path / "signals"), "REDIS_URL": "", "OMP_NUM_THREADS": "1"}
    with ExitStack() as stack:
        yield Site(env, stack)


@pytest.fixture
def redis(site):
    with services.Redis() as server:
        site.env["REDIS_URL"] = server.url
        yield server
