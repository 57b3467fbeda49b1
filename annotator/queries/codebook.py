"""A project's codes and scales, read once and looked up in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import orjson

from annotator.formats.codebook import Codebook, CodeEntry, ScaleEntry
from annotator.models import Code, Coding, Scale, Session, Snapshot
from annotator.queries.scoring import Scoring
from annotator.queries.stored_json import as_text
from modelsvc.analysis.scheme import Scheme
from modelsvc.corpus import CodeRoles


class ProjectCodes:
    def __init__(self, project_id: int) -> None:
        self.project_id = project_id
        self.rows = list(Code.objects.filter(project=project_id))
        self.unmerged = {row.pk: row for row in self.rows if row.merged_into_id is None}
        targets = {row.pk: row.merged_into_id for row in self.rows}

        def today(pk: int) -> Code:
            return today(into) if (into := targets[pk]) else self.unmerged[pk]

        # Any id that a coding may hold, with the code that it stands for today.
        self.by_id = {pk: today(pk) for pk in targets}
        self.merged = {pk: row.pk for pk, row in self.by_id.items() if pk != row.pk}

    @cached_property
    def scales(self) -> dict[int, Scale]:
        return {scale.pk: scale for scale in Scale.objects.filter(project=self.project_id)}

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(self.project_id, self.unmerged.values(), self.scales.values())

    @cached_property
    def scheme(self) -> Scheme:
        rows = [row for row, _ in self.tree()]
        return Scheme(
            self.scoring.groups,
            self.scoring.scores,
            roles={row.code: row.role or None for row in rows},
            parents={row.code: self.parent_code(row) for row in rows if row.parent_id},
            names=self.names,
        )

    @cached_property
    def labels(self) -> dict[int | None, str | None]:
        return {None: None} | {pk: row.code for pk, row in self.by_id.items()}

    @cached_property
    def by_label(self) -> dict[str, Code]:
        return {row.code: row for row in self.unmerged.values()}

    @property
    def ids(self) -> dict[str, int]:
        return {row.code: pk for pk, row in self.unmerged.items()}

    @property
    def spellings(self) -> dict[str, int]:
        """As `ids`, with the codes that have been merged away, which files may still name."""
        return {row.code: row.pk for row in self.rows} | self.ids

    @property
    def roles(self) -> CodeRoles:
        """The codes that can be given today."""
        return {row.code: row.role or None for row in self.unmerged.values() if not row.retired}

    @property
    def names(self) -> dict[str, str]:
        return {row.code: row.name for row in self.unmerged.values()}

    def parent_code(self, code: Code) -> str:
        return self.by_id[code.parent_id].code if code.parent_id else ""

    def tree(self, under: int | None = None) -> list[tuple[Code, int]]:
        """Each code below `under` with its depth, children straight after their parent."""
        children = defaultdict(list)
        for row in self.unmerged.values():
            children[row.parent_id].append(row)

        def walk(parent: int | None, depth: int) -> Iterator[tuple[Code, int]]:
            for row in children[parent]:
                yield row, depth
                yield from walk(row.pk, depth + 1)

        return list(walk(under, 0))

    def family(self, code_id: int) -> set[int]:
        """The ids that stand for a code or for any code below it."""
        members = {code_id} | {row.pk for row, _ in self.tree(code_id)}
        return {pk for pk, row in self.by_id.items() if row.pk in members}

    def uses(self, without: Iterable[Session] = ()) -> Counter[int]:
        """How many submitted segments each code has."""
        snapshots = Snapshot.objects.filter(
            current=True, coding__session__project=self.project_id, coding__kind__in=Coding.STUDY_KINDS
        ).exclude(coding__session__in=without)
        as_stored = dict.fromkeys(map(str, self.by_id), 0)
        for counts in map(orjson.loads, snapshots.values_list(as_text("code_counts"), flat=True)):
            for pk, count in counts.items():
                as_stored[pk] += count
        total: Counter[int] = Counter()
        for pk, count in as_stored.items():
            total[self.by_id[int(pk)].pk] += count
        return total

    def as_codebook(self) -> Codebook:
        codes = tuple(
            CodeEntry(
                code=row.code,
                name=row.name,
                parent=self.parent_code(row),
                role=row.role,
                key=row.key,
                definition=row.definition,
                examples=row.examples,
                colour=row.colour,
                retired=row.retired,
            )
            for row, _ in self.tree()
        )
        scales = tuple(
            ScaleEntry(scale.name, scale.low, scale.high, scale.description)
            for scale in self.scales.values()
            if not scale.retired
        )
        in_use = {scale.name for scale in scales}
        scores = tuple(score for score in self.scoring.scores if in_use.issuperset(score.of.scales))
        return Codebook(codes, scales, self.scoring.groups, scores)
