"""Creating, changing and deleting projects."""

from django.db import transaction

from annotator.actions import assigning, audit, backups, jobs, proposing, uploads, wiping
from annotator.actions.team import add_member
from annotator.models import Act, Assignment, Coding, Project, Role, User, VectorFile
from modelsvc.errors import UserError

LONGEST_NAME = 100


@transaction.atomic
def create_project(actor: User | None, name: str, description: str = "") -> Project:
    """With no actor, as on the command line, the installation's admins become the project's."""
    project = Project.objects.create(name=_checked_name(name), description=description)
    audit.record(Act.PROJECT, project, "Created")
    for user in [actor] if actor else User.objects.filter(is_superuser=True):
        add_member(project, user, Role.ADMIN)
    return project


@transaction.atomic
def update_project(project: Project, name: str, description: str) -> None:
    project.lock()
    project.name, project.description = _checked_name(name, project), description
    project.save()


@transaction.atomic
def set_grain(project: Project, grain: str) -> None:
    project.lock()
    if grain == project.grain:
        return
    project.grain = grain
    project.save()
    if project.version is None or project.version.segmenter_id is None:
        proposing.withdraw(project)


@transaction.atomic
def set_learning(project: Project, queue_order: str, retrain_every: int) -> None:
    project.lock()
    if queue_order != project.queue_order:
        # It scores the sessions.
        jobs.enqueue_once(project, "propose")
    project.queue_order, project.retrain_every = queue_order, retrain_every
    project.save()


@transaction.atomic
def set_workflow(project: Project, **choices: object) -> None:
    """How the team works from now on. Codings that have begun carry on as they are."""
    project.lock()
    share = project.double_share
    for name, value in choices.items():
        setattr(project, name, value)
    project.save()
    if project.double_share != share:
        assigning.redraw_sample(project)
    if not project.two_pass:
        Assignment.objects.filter(member__project=project, kind=Coding.Kind.PARSE).delete()


@transaction.atomic
def delete_project(project: Project) -> None:
    folders = list(project.trained_models.values_list("folder", flat=True))
    files = [
        *project.sessions.exclude(recording="").values_list("recording", flat=True),
        *VectorFile.objects.filter(project=project).values_list("file", flat=True),
    ]
    for upload in project.uploads.all():
        uploads.discard(upload)
    audit.record(Act.PROJECT, project, "Deleted")
    project.delete()
    wiping.request(files + folders)
    transaction.on_commit(backups.delete_upgrade_copies)


def _checked_name(name: str, own: Project | None = None) -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise UserError(f"A project's name is 1 to {LONGEST_NAME} characters on one line.")
    if Project.objects.filter(name__iexact=name).exclude(pk=own.pk if own else 0).exists():
        raise UserError("Another project has this name. Choose a different one.")
    return name
