"""Who belongs to a project, and in which role."""

from itertools import count

from django.db import transaction

from annotator.actions import assigning, audit
from annotator.models import Act, Coding, Member, Project, Role, User
from modelsvc.errors import UserError


def add_member(project: Project, user: User, role: str) -> Member:
    """Add the user, or let them back in. An invitation never lowers a present member's role."""
    if member := project.members.filter(user=user).first():
        if not member.active or not member.is_at_least(Role(role)):
            _record_change(member, role, True)
            member.role, member.active = role, True
            member.save()
        return member
    audit.record(Act.JOINED, project, f"As {role}", person=user)
    # Taking an imported coder's name must not hand over that coder's work.
    taken = set(project.members.values_list("name", flat=True))
    names = (user.username if n == 1 else f"{user.username} ({n})" for n in count(1))
    return project.members.create(user=user, role=role, name=next(n for n in names if n not in taken))


@transaction.atomic
def change_member(member: Member, role: str, active: bool, also_codes: bool = False) -> None:
    """An inactive member cannot reach the project. Their codings stay; what waited for them is freed."""
    member.project.lock()
    _record_change(member, role, active)
    member.role, member.active, member.also_codes = role, active, also_codes
    member.save()
    # One who now shares the coding is blind to the sample, so it must be known.
    assigning.draw_sample(member.project)
    if not active:
        member.assignments.all().delete()
        Project.objects.filter(parser=member).update(parser=None)
    elif not member.can_review:
        member.assignments.filter(kind=Coding.Kind.ADJUDICATION).delete()
    if member.user and not (active and member.is_admin):
        # Or they could let themselves back in with a link that they had kept.
        member.project.invitations.filter(given_by=member.user).delete()
    if not member.project.people.filter(role=Role.ADMIN).exists():
        raise UserError("A project needs an admin. Make somebody else one first.")


def _record_change(member: Member, role: str, active: bool) -> None:
    before, after = member.role if member.active else "no access", role if active else "no access"
    if before != after:
        audit.record(Act.ROLE, member.project, f"From {before} to {after}", person=member.user)
