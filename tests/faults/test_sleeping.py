import psutil

from annotator.actions import workers
from annotator.models import Worker
from annotator.queries.jobs import unserved_queues
from tests.processes import wait_until


def pid_of(queue):
    return Worker.objects.get(queue=queue).pid


def test_a_light_worker_also_serves_proposals_from_a_process_that_sleeps_when_idle(site):
    importing = site.job("wait")
    site.worker("light")
    site.signals.wait_for(f"started {importing.pk}")
    assert unserved_queues() == ["training"] and pid_of("proposals") is None

    assert site.ran_once(site.job(queue="proposals"))
    wait_until(lambda: pid_of("proposals") is None)

    workers.wake_proposals()
    wait_until(lambda: pid_of("proposals"))
    wait_until(lambda: pid_of("proposals") is None)


def test_the_server_starts_its_training_worker_only_for_a_job_and_at_a_lower_priority(site):
    server = site.serve()
    wait_until(lambda: pid_of("light"))
    assert pid_of("training") is None
    job = site.job("wait", queue="training")
    site.signals.wait_for(f"started {job.pk}")
    assert psutil.Process(pid_of("training")).nice() > psutil.Process(server.process.pid).nice()
    assert Worker.objects.get(queue="training").device
