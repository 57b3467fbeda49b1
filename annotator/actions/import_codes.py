"""Matching the codes and ratings in an imported file to the project's own."""

from collections import defaultdict
from collections.abc import Mapping

from annotator.actions.codebook import colour_at
from annotator.formats import limits
from annotator.formats.errors import Invalid, quoted
from annotator.models import Code, Project, Scale
from annotator.queries.codebook import ProjectCodes


class CodeMatcher:
    """A project with a codebook refuses other codes. One without creates the codes that it meets."""

    def __init__(self, project: Project, saves: bool) -> None:
        self.project, self.saves = project, saves
        self.codes = ProjectCodes(project.pk)
        self.ids = self.codes.spellings
        self.scales = {scale.name: scale for scale in self.codes.scales.values()}
        self.created: list[Code] = []
        self.roles_met: dict[int, set[str | None]] = defaultdict(set)

    def code_id(self, label: str | None, speaker_role: str | None) -> int | None:
        if label is None:
            return None
        if (pk := self.ids.get(label)) is None:
            pk = self.ids[label] = self._respelt(label) if self.project.has_codebook else self._create(label)
        self.roles_met[pk].add(speaker_role)
        return pk

    def ratings(self, given: Mapping[str, int]) -> dict[str, int]:
        return {str(self._scale(name, rating).pk): rating for name, rating in given.items()}

    def same(self, first: int | None, second: int | None) -> bool:
        merged = self.codes.merged
        return merged.get(first or 0, first) == merged.get(second or 0, second)

    def settle_roles(self) -> None:
        """Codes made by imports keep to one role only while the files show that each role has its own."""
        if self.project.has_codebook or not self.roles_met:
            return
        for code in self.codes.unmerged.values():
            if code.role and self.roles_met[code.pk] - {code.role, None}:
                self.project.codes.filter(pk=code.pk).update(role="")
        met = [self.roles_met[code.pk] for code in self.created]
        if all(len(roles) == 1 and None not in roles for roles in met):
            for code, (role,) in zip(self.created, met, strict=True):
                self.project.codes.filter(pk=code.pk).update(role=role)

    def _respelt(self, label: str) -> int:
        for field in ("code", "name"):
            rows = self.codes.unmerged.values()
            alike = [row for row in rows if getattr(row, field).casefold() == label.strip().casefold()]
            if len(alike) == 1:
                return alike[0].pk
        raise Invalid(f"The code {quoted(label)} is not in the codebook. Add it there, or correct the file.")

    def _create(self, label: str) -> int:
        if len(self.ids) >= limits.CODES:
            raise Invalid(f"The files hold over {limits.CODES:,} different codes. Check the code column.")
        code = Code(project=self.project, code=label, colour=colour_at(len(self.ids)))
        self.created.append(code)
        if self.saves:
            code.save()
        return code.pk or -len(self.created)

    def _scale(self, name: str, rating: int) -> Scale:
        if self.project.has_codebook:
            if name not in self.scales:
                raise Invalid(f"The rating scale {quoted(name)} is not in the codebook. Add it there.")
        else:
            scale = self.scales.setdefault(name, Scale(project=self.project, name=name))
            if scale.pk is None or not scale.low <= rating <= scale.high:
                scale.low, scale.high = min(scale.low, rating), max(scale.high, rating)
                if self.saves:
                    scale.save()
        scale = self.scales[name]
        if not scale.low <= rating <= scale.high:
            raise Invalid(f"The scale {quoted(name)} runs from {scale.low} to {scale.high}, not to {rating}.")
        return scale
