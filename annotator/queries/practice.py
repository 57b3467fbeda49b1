"""Where new coders stand with the training set."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.models import Coding, Member, Project, Qualification, Role, Session


def training_set(project: Project) -> QuerySet[Session]:
    return project.sessions.exclude(reference=None).order_by("pk")


def trainees(project: Project) -> QuerySet[Member]:
    """Coders who must qualify first. Whoever has begun the study's own sessions carries on."""
    coders = project.people.filter(role=Role.CODER)
    if not training_set(project).exists():
        # Emptying the set in order to refill it must not let through somebody who has failed.
        coders = coders.filter(Exists(Qualification.objects.filter(member=OuterRef("pk"))))
    passed = Qualification.objects.filter(member=OuterRef("pk"), passed=True)
    at_work = Coding.objects.filter(member=OuterRef("pk"), kind__in=Coding.STUDY_KINDS)
    return coders.filter(~Exists(passed), ~Exists(at_work))


def stuck(project: Project) -> QuerySet[Member]:
    """Trainees who have not qualified and have nothing left to practise on."""
    done = Coding.objects.filter(
        member=OuterRef(OuterRef("pk")), session=OuterRef("pk"), submitted__isnull=False
    )
    return trainees(project).filter(~Exists(training_set(project).filter(~Exists(done))))


def must_qualify(member: Member) -> bool:
    return trainees(member.project).filter(pk=member.pk).exists()


def still_to_practise(member: Member) -> QuerySet[Session]:
    done = member.codings.filter(Q(submitted__isnull=False), session=OuterRef("pk"))
    return training_set(member.project).filter(~Exists(done))
