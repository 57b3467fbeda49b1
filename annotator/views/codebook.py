"""Reading, uploading and downloading a project's codebook."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from annotator import access
from annotator.actions import codebook
from annotator.formats.codebook import BUILT_IN, CODE_COLUMNS, write_codebook
from annotator.formats.errors import quoted
from annotator.models import Code, Member, Project, Role
from annotator.queries.codebook import ProjectCodes
from annotator.views.listing import Filters, NameFilter, any_of, listing, words_field
from annotator.views.pages import download, go, page, posted, problems_shown, project_view
from modelsvc.corpus import ROLES, role_allows

UPLOAD, NONE = "upload", "none"


class CodebookChoiceForm(forms.Form):
    may_choose_none = False

    codebook = forms.ChoiceField(widget=forms.RadioSelect, required=False)
    file = forms.FileField(label="Your codebook's file", required=False)

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        options = {name: (entry.title, entry.summary) for name, entry in BUILT_IN.items()}
        options[UPLOAD] = (
            "My own, from an Excel or CSV file",
            "A column “code” and, if you wish, name, parent, role, key, definition and examples.",
        )
        if self.may_choose_none:
            options[NONE] = ("None yet", "Codes are taken from the files that you import, or added by hand.")
        self.fields["codebook"].widget.choices = self.fields["codebook"].choices = [  # type: ignore[attr-defined]
            (name, format_html("<strong>{}</strong><small>{}</small>", *words))
            for name, words in options.items()
        ]

    def clean(self) -> None:
        choice, file = self.cleaned_data.get("codebook"), self.cleaned_data.get("file")
        if file and choice not in ("", UPLOAD):
            self.add_error("file", "To use this file, choose “My own” above, and choose the file again.")
        elif not file and choice == UPLOAD:
            self.add_error("file", "Choose the codebook's file.")
        elif not file and not choice:
            self.add_error("codebook", "Choose one of these.")

    def apply_to(self, project: Project, request: HttpRequest) -> None:
        if file := self.cleaned_data["file"]:
            read = codebook.apply_file(project, file.name, file)
            messages.success(request, f"Read {len(read.codes):,} code{pluralize(read.codes)}.")
            if unread := ", ".join(map(quoted, read.unread[:10])):
                messages.warning(
                    request,
                    f"Left out the column{pluralize(read.unread)} {unread}. "
                    f"A codebook's columns are {', '.join(CODE_COLUMNS)}: rename yours, and load it again.",
                )
        elif self.cleaned_data["codebook"] != NONE:
            codebook.apply_built_in(project, self.cleaned_data["codebook"])
            messages.success(request, "The codebook is loaded.")


class Row(NamedTuple):
    code: Code
    depth: int
    uses: int


ORDERS = {
    "code": lambda row: row.code.code.casefold(),
    "name": lambda row: row.code.name.casefold() or None,
    "role": lambda row: row.code.role or None,
    "key": lambda row: row.code.key or None,
    "uses": lambda row: row.uses,
}


class CodeFilters(Filters):
    offered_from = NameFilter.offered_from

    words = words_field("Code or meaning")
    role = any_of(((role, role.title()) for role in ROLES), "Speaker")

    def narrowed(self, rows: list[Row], asked: dict[str, Any]) -> list[Row]:
        def fits(code: Code) -> bool:
            text = f"{code.code} {code.name} {code.definition} {code.examples}".casefold()
            has_words = all(word in text for word in asked["words"].casefold().split())
            return has_words and role_allows(code.role, asked["role"])

        return [row for row in rows if fits(row.code)]


@project_view(Role.CODER)
def index(request: HttpRequest, member: Member) -> HttpResponse:
    codes = ProjectCodes(member.project_id)
    # Even totals would tell a coder what the others have chosen.
    uses = codes.uses(without=access.blind_sessions(member)) if member.is_admin else None
    filters = CodeFilters(request)
    # An indent means "under the code above", which holds only for the whole list in its own order.
    deepest = 0 if filters.has_changed() or request.GET.get("order") else 5
    rows = [Row(code, min(depth, deepest), uses[code.pk] if uses else 0) for code, depth in codes.tree()]
    return page(
        request,
        member,
        "codebook/index.html",
        rows=rows,
        **listing(request, rows, filters, ORDERS),
        scales=codes.scales.values(),
        groups=list(zip(codes.scoring.group_rows, codes.scoring.groups, strict=True)),
        scores=list(zip(codes.scoring.score_rows, codes.scoring.scores, strict=True)),
    )


@project_view(Role.ADMIN)
def load(request: HttpRequest, member: Member) -> HttpResponse:
    form = CodebookChoiceForm(**posted(request))
    if form.is_valid():
        with problems_shown(form):
            form.apply_to(member.project, request)
            return go(member, "codebook")
    return page(request, member, "codebook/load.html", form=form)


@project_view(Role.CODER)
def as_csv(request: HttpRequest, member: Member) -> HttpResponseBase:
    chunks = write_codebook(ProjectCodes(member.project_id).as_codebook())
    return download(chunks, "text/csv; charset=utf-8", f"{member.project.name} codebook", "csv")
