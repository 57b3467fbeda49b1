import psycopg

from tests import services
from tests.coders import Coder, saving, seat_in, wait_for_more_saves
from tests.processes import in_django, own_folder, wait_until

QUEUE_A_JOB = """
from annotator.models import Project
answer = Project.objects.get().jobs.create(kind="rigged", queue="light", params={"does": "wait"}).pk
"""


def test_coders_and_a_running_job_carry_on_after_postgresql_crashes(site, redis, tmp_path):
    with services.PostgreSQL() as database:
        site.env |= own_folder(tmp_path) | {"DATABASE_URL": database.url, "REDIS_URL": redis.url}
        seats = seat_in(site.env, 10)
        job = in_django(site.env, QUEUE_A_JOB)
        server = site.serve()
        site.signals.wait_for(f"started {job}")
        coders = [Coder(server.url, **each) for each in seats]
        with saving(coders):
            wait_for_more_saves(coders)
            database.stop()
            wait_until(lambda: all(coder.failures for coder in coders))
            site.signals.wait_for(f"reported {job}", site.signals.count(f"reported {job}") + 3)
            database.start()
            wait_for_more_saves(coders)
        assert all(coder.has_lost_nothing() for coder in coders)

        site.signals.send(f"go {job}")
        with psycopg.connect(database.url, autocommit=True) as connection:
            outcome = """SELECT attempt, description FROM annotator_job job, annotator_project
                WHERE job.id = %s AND state = 'done'"""
            assert wait_until(lambda: connection.execute(outcome, [job]).fetchone()) == (1, "x")
        server.kill()
