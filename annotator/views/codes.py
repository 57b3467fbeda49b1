"""Editing one code or one rating scale."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.validators import RegexValidator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import codebook
from annotator.formats.codebook import check_key
from annotator.formats.validity import LARGEST_RATING
from annotator.models import Code, Member, Role, Scale
from annotator.queries.codebook import ProjectCodes
from annotator.views.listing import back_to_list
from annotator.views.pages import go, page, posted, problems_shown, project_view
from modelsvc.errors import UserError


class CodeForm(forms.ModelForm):
    name = forms.CharField(max_length=200, required=False)
    colour = forms.CharField(widget=forms.ColorInput, validators=[RegexValidator(r"^#[0-9a-f]{6}\Z")])

    class Meta:
        model = Code
        fields = ["code", "name", "parent", "role", "key", "colour", "definition", "examples", "retired"]
        labels = {"parent": "Under", "role": "Speaker"}
        help_texts = {
            "code": "Short, as it appears in exports. Renaming it changes no coding.",
            "key": "One letter, or a digit from 4 to 9 or 0, that gives this code in the editor.",
            "examples": "One on each line.",
            "retired": "A retired code stays on the segments that have it, but is no longer offered.",
        }
        widgets = {"definition": forms.Textarea({"rows": 3}), "examples": forms.Textarea({"rows": 3})}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        parent: Any = self.fields["parent"]
        parent.queryset = self.instance.project.codes.filter(merged_into=None).exclude(pk=self.instance.pk)
        parent.empty_label = "Top level"
        role: Any = self.fields["role"]
        role.choices = [("", "Anyone"), *role.choices[1:]]

    def clean_key(self) -> str:
        try:
            return check_key(self.cleaned_data["key"]) if "key" in self.changed_data else self.instance.key
        except UserError as problem:
            raise forms.ValidationError(str(problem)) from None

    def clean_examples(self) -> str:
        return "\n".join(self.cleaned_data["examples"].splitlines())


class ScaleForm(forms.ModelForm):
    low = forms.IntegerField(label="Lowest rating", min_value=-LARGEST_RATING, max_value=LARGEST_RATING)
    high = forms.IntegerField(label="Highest rating", min_value=-LARGEST_RATING, max_value=LARGEST_RATING)

    class Meta:
        model = Scale
        fields = ["name", "low", "high", "description", "retired"]
        help_texts = {"retired": "A retired scale keeps its ratings, but coders are no longer asked for it."}
        widgets = {"description": forms.Textarea({"rows": 3})}


@project_view(Role.ADMIN)
def edit(request: HttpRequest, member: Member, code_id: int | None = None) -> HttpResponse:
    codes = ProjectCodes(member.project_id)
    if code_id is None:
        code = Code(project=member.project, colour=codebook.colour_at(len(codes.rows)))
    else:
        code = codes.by_id[access.in_project(member, Code, code_id).pk]
    title = code.code
    form = CodeForm(instance=code, **posted(request))
    if form.is_valid():
        with problems_shown(form):
            codebook.save_code(code)
            messages.success(request, f"Saved “{code.code}”.")
            return back_to_list(request, "codebook", member.project_id)
    return page(
        request,
        member,
        "codebook/code.html",
        form=form,
        title=title,
        code_id=code_id and code.pk,
        others=[other for other, _ in codes.tree() if other != code],
        absorbed=[row for row in codes.rows if code_id and row.merged_into_id == code.pk],
    )


@require_POST
@project_view(Role.ADMIN)
def merge(request: HttpRequest, member: Member, code_id: int) -> HttpResponse:
    code = access.in_project(member, Code, code_id)
    into = access.in_project(member, Code, request.POST.get("into", ""))
    with problems_shown(request):
        codebook.merge_code(code, into)
        messages.success(request, f"“{code.code}” is now part of “{into.code}”.")
        scoring = ProjectCodes(member.project_id).scoring
        if changed := sorted(scoring.places_of(code) ^ scoring.places_of(into)):
            names = ", ".join(f"“{name}”" for name in changed)
            messages.warning(request, f"It counts wherever “{into.code}” does, which changes {names}.")
    return go(member, "codebook")


@require_POST
@project_view(Role.ADMIN)
def unmerge(request: HttpRequest, member: Member, code_id: int) -> HttpResponse:
    code = access.in_project(member, Code, code_id)
    with problems_shown(request):
        codebook.unmerge_code(code)
        messages.success(request, f"“{code.code}” is a code of its own again.")
    return go(member, "codebook")


@project_view(Role.ADMIN)
def edit_scale(request: HttpRequest, member: Member, scale_id: int | None = None) -> HttpResponse:
    scale = access.in_project(member, Scale, scale_id) if scale_id else Scale(project=member.project)
    title = scale.name
    form = ScaleForm(instance=scale, **posted(request))
    if form.is_valid():
        with problems_shown(form):
            codebook.save_scale(scale)
            messages.success(request, f"Saved “{scale.name}”.")
            return go(member, "codebook")
    return page(request, member, "codebook/scale.html", form=form, title=title)
