"""Changes to a codebook. None of them touches a coding."""

from typing import BinaryIO

from django.db import transaction
from django.db.models import F, Q

from annotator.actions import derived, jobs, projects, proposing, scoring
from annotator.formats import limits
from annotator.formats.codebook import BUILT_IN, Codebook, built_in, keys_clash, read_codebook
from annotator.models import Assignment, Code, Coding, Project, Scale, Unblinding
from annotator.queries.codebook import ProjectCodes
from modelsvc.corpus import role_allows
from modelsvc.errors import UserError

# Far enough apart to tell at a glance, and visible on both the light and the dark page.
COLOURS = (
    "#3b82c4", "#d9822b", "#3c9a5f", "#c8508f", "#8467d7", "#1fa3a3",
    "#d1544b", "#9a9a25", "#a3704a", "#5f7fe8", "#b45bcf", "#6f8796",
)  # fmt: skip


def colour_at(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


@transaction.atomic
def apply_built_in(project: Project, name: str) -> None:
    codebook = built_in(name)
    apply_codebook(project, codebook)
    project.codes.filter(code__in=[entry.code for entry in codebook.codes], origin="").update(
        origin=F("code")
    )
    if not project.grain:
        projects.set_grain(project, BUILT_IN[name].grain)


def apply_file(project: Project, name: str, stream: BinaryIO) -> Codebook:
    # One byte past the limit is enough for the reader to refuse it.
    codebook = read_codebook(name, stream.read(limits.CODEBOOK_BYTES + 1))
    apply_codebook(project, codebook)
    return codebook


@transaction.atomic
def apply_codebook(project: Project, codebook: Codebook) -> None:
    """Add its codes and scales, and update those already here. Blank cells and other codes change nothing."""
    project.lock()
    codes = ProjectCodes(project.pk)
    rows = {row.code: row for row in codes.unmerged.values()}
    # Loading the codebook again does not bring back a code that has been merged away.
    merged = {row.code: codes.by_id[row.pk] for row in codes.rows if row.code not in rows}
    entries = [entry for entry in codebook.codes if entry.code not in merged]
    for entry in entries:
        row = rows.setdefault(entry.code, Code(project=project, code=entry.code, colour=colour_at(len(rows))))
        for field in ("name", "role", "key", "colour", "definition", "examples", "retired"):
            setattr(row, field, getattr(entry, field) or getattr(row, field))
        row.save()
    for entry in entries:
        if entry.parent and (parent := (merged | rows)[entry.parent]) != rows[entry.code]:
            rows[entry.code].parent = parent
            rows[entry.code].save()
    _check_whole(project)
    _follow_up(project, codes)
    for given in codebook.scales:
        scale = project.scales.filter(name=given.name).first() or Scale(project=project, name=given.name)
        scale.low, scale.high, scale.retired = given.low, given.high, False
        scale.description = given.description or scale.description
        save_scale(scale)
    scoring.load(project, codebook)
    project.has_codebook = True
    project.save()
    derived.refresh(project)


@transaction.atomic
def save_code(code: Code) -> None:
    """Add a code, or rename, recolour, nest or retire one."""
    code.project.lock()
    before = ProjectCodes(code.project_id)
    others = code.project.codes.exclude(pk=code.pk)
    if others.filter(merged_into=None, code=code.code).exists():
        raise UserError(f"There is already a code “{code.code}”. To join the two, use Merge.")
    if code.parent_id and others.filter(pk=code.parent_id).exclude(merged_into=None).exists():
        raise UserError("That parent has just been merged into another code.")
    if code.pk and code.parent_id == code.pk:
        raise UserError("A code cannot be its own parent.")
    code.save()
    _check_whole(code.project)
    _follow_up(code.project, before)
    derived.refresh(code.project)


@transaction.atomic
def merge_code(code: Code, into: Code) -> None:
    """From now on every coding's `code` reads as `into`. What the coders chose stays stored."""
    project = code.project
    project.lock()
    codes = ProjectCodes(project.pk)
    if code.pk == into.pk or not {code.pk, into.pk} <= codes.unmerged.keys():
        raise UserError("Choose another code of this project to merge into.")
    if into.pk in codes.family(code.pk):
        project.codes.filter(pk=into.pk).update(parent=code.parent_id)
    children = list(code.children.filter(merged_into=None).values_list("pk", flat=True))
    project.codes.filter(pk__in=children).update(parent=into)
    project.codes.filter(pk=code.pk).update(merged_into=into, former_children=children)
    _follow_up(project, codes)
    derived.refresh(project)


@transaction.atomic
def unmerge_code(code: Code) -> None:
    """Segments get their old code back, unless they have been given another since the merge."""
    codes = ProjectCodes(code.project_id)
    if any(code.key == other.key and role_allows(code.role, other.role) for other in codes.unmerged.values()):
        code.key = ""
    code.project.codes.filter(pk__in=code.former_children, parent=code.merged_into_id).update(parent=code)
    code.parent = codes.by_id[code.parent_id] if code.parent_id else None
    code.merged_into, code.former_children = None, []
    save_code(code)


@transaction.atomic
def save_scale(scale: Scale) -> None:
    if scale.low >= scale.high:
        raise UserError("A scale's highest rating must be above its lowest.")
    if scale.project.scales.filter(name=scale.name).exclude(pk=scale.pk).exists():
        raise UserError(f"There is already a scale “{scale.name}”.")
    narrowed = Scale.objects.filter(Q(low__lt=scale.low) | Q(high__gt=scale.high), pk=scale.pk).exists()
    rated = Q(snapshots__ratings__has_key=str(scale.pk)) | Q(edits__value__has_key=str(scale.pk))
    if narrowed and Coding.objects.filter(rated, member__project=scale.project).exists():
        raise UserError(f"Sessions are rated on “{scale.name}”, so its range can only grow. Add a new scale.")
    scale.save()
    derived.refresh(scale.project)


def _follow_up(project: Project, before: ProjectCodes) -> None:
    if not before.rows:
        _make_parses(project)
    after = ProjectCodes(project.pk)
    if _offered(before).items() - _offered(after).items() or after.merged != before.merged:
        proposing.withdraw(project)
    elif project.sessions.filter(pinned=False).exists():
        # The quick learner reads names, definitions and examples too.
        jobs.enqueue_once(project, "propose")


def _offered(codes: ProjectCodes) -> dict[int, str]:
    return {code.pk: code.role for code in codes.unmerged.values() if not code.retired}


def _make_parses(project: Project) -> None:
    """What was submitted before there were codes is boundaries only, so those sessions still need coding."""
    done = Coding.objects.filter(
        member__project=project, kind=Coding.Kind.CODING, imported=False, submitted__isnull=False
    )
    drafts = Coding.objects.filter(member__project=project, submitted=None).values("session")
    sessions = project.sessions.filter(pk__in=done.values("session")).exclude(pk__in=drafts)
    sessions.update(pinned=False, proposal=None)
    # There were no codes to see.
    Unblinding.objects.filter(session__in=sessions).delete()
    Assignment.objects.filter(member__project=project, reopened=True).update(kind=Coding.Kind.PARSE)
    done.update(kind=Coding.Kind.PARSE)


def _check_whole(project: Project) -> None:
    codes = ProjectCodes(project.pk)
    if len(codes.tree()) < len(codes.unmerged):
        raise UserError("A code cannot sit under one of its own children.")
    keyed = [entry for entry in codes.as_codebook().codes if entry.key]
    for position, entry in enumerate(keyed):
        if other := next((other for other in keyed[:position] if keys_clash(entry, other)), None):
            raise UserError(f"“{other.code}” and “{entry.code}” would share the key “{entry.key}”.")
