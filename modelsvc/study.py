"""What models know of a project before anyone has coded: its codebook and its grain."""

from dataclasses import dataclass

from modelsvc.corpus import CodeRoles


@dataclass(frozen=True, slots=True)
class CodeText:
    code: str
    role: str | None = None
    name: str = ""
    definition: str = ""
    examples: tuple[str, ...] = ()
    # Its spelling in a built-in codebook, by which a starter still knows it after a renaming.
    origin: str = ""
    # Those of the codes that were merged into it.
    absorbed: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Study:
    codes: tuple[CodeText, ...] = ()
    grain: str = "act"

    @property
    def roles(self) -> CodeRoles:
        return {text.code: text.role for text in self.codes}
