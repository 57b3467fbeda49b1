"""A Redis that is restarted, flushed, frozen or cut off."""

import signal
import socket
import threading
from contextlib import closing, suppress

import pytest
from celery import Celery

from annotator import broker
from annotator.models import Job
from tests.coders import Coder
from tests.seats import seat


def test_jobs_outlive_a_flush_and_a_restart_of_redis(site, redis):
    site.worker()
    running = site.job("wait")
    site.signals.wait_for(f"started {running.pk}")
    flushed = site.job()
    with Celery(broker=redis.url, set_as_current=False) as app:
        app.send_task(broker.RUN_JOB, args=[flushed.pk], queue="light")
    assert redis.client.llen("light")
    redis.client.flushall()
    site.signals.send(f"go {running.pk}")
    assert site.ran_once(running) and site.ran_once(flushed)

    running = site.job("wait")
    site.signals.wait_for(f"started {running.pk}")
    redis.stop()
    unsent = site.job()
    site.signals.send(f"go {running.pk}")
    assert site.ran_once(running)
    redis.start()
    assert site.ran_once(unsent)


def test_a_job_longer_than_the_visibility_timeout_and_the_silence_limit_runs_once(site, redis):
    site.worker()
    site.worker()
    job = site.job("hog")
    assert site.ran_once(job)
    assert site.signals.count(f"delivered {job.pk}") > 1


@pytest.mark.parametrize("fault", ["refuses", "accepts but never answers"])
def test_coding_goes_on_while_the_broker_is_down_and_its_jobs_follow(site, redis, fault):
    seats = seat(3, turns=2)
    server = site.serve("--no-workers")
    site.worker("light", "--no-proposals")
    assert site.ran_once(site.job())
    if fault == "refuses":
        redis.stop()
    else:
        redis.process.send_signal(signal.SIGSTOP)

    waiting = Job.objects.filter(state="queued")
    for coder in (Coder(server.url, **each) for each in seats):
        assert all(coder.save() for _ in range(coder.turns))
        assert coder.submit().ok and coder.has_lost_nothing()
        # Or only the first submission would send a job.
        waiting.update(kind="rigged", queue="light", params={"does": "nothing"})
    assert len(waiting) >= len(seats)

    if fault == "refuses":
        redis.start()
    else:
        redis.process.send_signal(signal.SIGCONT)
    assert {(job.state, job.attempt) for job in map(site.ended, waiting)} == {("done", 1)}


class Relay:
    """Passes connections on to a port, and can let those open now fall silent, as a firewall does."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.sockets, self.silent = self.listener.getsockname()[1], [], set()
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = [self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
                self.sockets += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and source not in self.silent:
                target.sendall(data)

    def fall_silent(self):
        self.silent = set(self.sockets)

    def close(self):
        for each in (self.listener, *self.sockets):
            each.close()


def test_a_worker_whose_connection_dies_unnoticed_starts_afresh(site, redis):
    with closing(Relay(redis.port)) as relay:
        worker = site.worker(REDIS_URL=f"redis://127.0.0.1:{relay.port}/0", DEAF_AFTER_SECONDS="6")
        assert site.ran_once(site.job())
        relay.fall_silent()
        assert site.ran_once(site.job())
    assert "starts afresh" in worker.output


def test_a_redis_over_tls_must_show_a_valid_certificate(settings):
    settings.REDIS_URL = "rediss://127.0.0.1/0"
    assert broker.app.__wrapped__().connection().ssl["ssl_cert_reqs"] == "required"
