import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.forms import model_to_dict

from annotator.actions import adjudicating, codebook, opening
from annotator.models import Project
from annotator.queries.codebook import ProjectCodes
from modelsvc.errors import UserError
from tests.formats.test_workbook import workbook
from tests.study import Study, chat, client_for


def codes_exported(study):
    return [segment["code"] for segment in study.exported()[0]["codings"][0]["segments"]]


def change(study, label, **fields):
    code = study.code(label)
    form = {name: value for name, value in model_to_dict(code).items() if value} | fields
    return client_for("ada").post(f"{study.url}codebook/codes/{code.pk}/", form)


@pytest.fixture
def coded(study):
    study.add(chat("one", coders=["a"]))
    return study


def test_renaming_recolouring_nesting_and_retiring_lose_no_coding(coded):
    change(coded, "OQ", code="Open", colour="#112233", parent=coded.code("CQ").pk, retired="on")
    code = coded.code("Open")
    assert (code.colour, code.parent.code, code.retired) == ("#112233", "CQ", True)
    assert codes_exported(coded) == ["Open", "D+", "CR"]
    assert "Open" not in ProjectCodes(coded.project.pk).roles


def test_merged_codes_read_as_one_everywhere_and_can_be_separated(coded):
    first = coded.code("CR")
    codebook.merge_code(first, coded.code("SR"))
    codebook.merge_code(coded.code("SR"), coded.code("AF"))
    assert codes_exported(coded) == ["OQ", "D+", "AF"]
    assert ProjectCodes(coded.project.pk).uses()[coded.code("AF").pk] == 1
    client_for("ada").post(f"{coded.url}codebook/codes/{first.pk}/unmerge/")
    assert codes_exported(coded) == ["OQ", "D+", "CR"]


def test_merging_a_parent_into_its_grandchild_keeps_the_tree_whole(db):
    study = Study(built_in=None)
    codebook.apply_file(study.project, "codes.csv", io.BytesIO(b"code,parent\na,\nb,a\nc,b\n"))
    codebook.merge_code(study.code("a"), study.code("c"))
    assert [(code.code, depth) for code, depth in ProjectCodes(study.project.pk).tree()] == [
        ("c", 0),
        ("b", 1),
    ]


def test_a_clash_is_explained_and_changes_nothing(study):
    before = ProjectCodes(study.project.pk).as_codebook()
    assert "already a code" in change(study, "OQ", code="CQ").text
    assert "would share the key" in change(study, "OQ", key=study.code("AF").key).text
    assert "likeliest codes" in change(study, "OQ", key="2").text
    assert ProjectCodes(study.project.pk).as_codebook() == before
    change(study, "OQ", parent=study.code("CQ").pk)
    assert "its own children" in change(study, "CQ", parent=study.code("OQ").pk).text
    assert study.code("CQ").parent is None


def test_the_downloaded_csv_makes_the_same_codebook_in_a_new_project(study):
    change(study, "OQ", name="=Open, “wide”", parent=study.code("CQ").pk, retired="on")
    client = client_for("ada")
    table = b"".join(client.get(f"{study.url}codebook/csv/").streaming_content)
    client.post("/projects/new/", {"name": "Copy", "file": SimpleUploadedFile("codes.csv", table)})
    copy = Project.objects.get(name="Copy")
    assert ProjectCodes(copy.pk).as_codebook() == ProjectCodes(study.project.pk).as_codebook()


def test_a_bad_codebook_creates_no_project(study):
    upload = SimpleUploadedFile("codes.csv", b"code\nA\nA\n")
    response = client_for("ada").post("/projects/new/", {"name": "New", "codebook": "upload", "file": upload})
    assert "codes.csv, line 3" in response.text
    assert not Project.objects.filter(name="New").exists()


def test_a_scale_with_ratings_can_grow_but_not_shrink(study):
    study.add(chat("one"))
    scale = study.project.scales.first()
    study.edit(study.open("kim", "one"), "ratings", {str(scale.pk): 5})
    scale.high = 3
    with pytest.raises(UserError, match="can only grow"):
        codebook.save_scale(scale)
    client_for("ada").post(f"{study.url}codebook/scales/{scale.pk}/", {"name": "Warmth", "low": 1, "high": 7})
    scale.refresh_from_db()
    assert (scale.name, scale.high) == ("Warmth", 7)


def test_separating_undoes_a_merge_in_a_chain_and_after_a_reload(coded):
    change(coded, "OQ", parent=coded.code("SR").pk)
    before, middle = ProjectCodes(coded.project.pk).as_codebook(), coded.code("SR")
    first = coded.code("CR")
    codebook.merge_code(first, middle)
    codebook.merge_code(middle, coded.code("AF"))
    codebook.apply_built_in(coded.project, "misc")
    middle.refresh_from_db()
    codebook.unmerge_code(middle)
    assert codes_exported(coded) == ["OQ", "D+", "SR"]
    first.refresh_from_db()
    codebook.unmerge_code(first)
    assert ProjectCodes(coded.project.pk).as_codebook().codes == before.codes


def test_boundaries_marked_before_there_was_a_codebook_are_then_coded(db):
    study = Study(built_in=None)
    study.add(chat("one"))
    marking = opening.open_next(study.member("kim"))
    study.edit(marking, 0, [{"start": at, "code": None, "origin": "changed"} for at in (0, 8)])
    study.submit(marking)
    codebook.apply_built_in(study.project, "misc")
    coding = opening.open_next(study.member("kim"))
    assert [mark["start"] for mark in coding.proposal.segments[0]] == [0, 8]


def test_an_excel_codebook_is_read_and_its_unknown_columns_are_named(db):
    study = Study(built_in=None)
    rows = [["Our scheme"], [], ["Code", "Label", "Category"], [101, "Open question", "Questions"]]
    sent = {"codebook": "upload", "file": SimpleUploadedFile("scheme.xlsx", workbook(Codes=rows))}
    page = client_for("ada").post(f"{study.url}codebook/load/", sent, follow=True)
    assert study.code("101").name == "Open question"
    assert "Left out the column “Category”" in page.text


def as_the_editor_sends(study, coding, message, *segments):
    study.edit(
        coding, message, [{"start": at, "code": study.code(c).pk, "origin": "changed"} for at, c in segments]
    )


def separated(study, code):
    code.refresh_from_db()
    codebook.unmerge_code(code)
    return [segment["code"] for segment in study.exported("final")[0]["codings"][0]["segments"]]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        pytest.param([[(0, "SR"), (8, "SR"), (19, "AF")]], ["CR", "SR", "AF"], id="a neighbour is recoded"),
        pytest.param([[(0, "SR"), (3, "SR"), (8, "SR")]], ["CR", "CR", "SR"], id="split and joined"),
        pytest.param([[(0, "SR"), (14, "SR")]], ["CR", "SR"], id="a boundary is moved"),
        pytest.param([[(0, "AF")], [(0, "SR"), (8, "SR"), (19, "SR")]], ["CR", "SR", "SR"], id="undone"),
    ],
)
def test_separating_restores_a_code_in_a_message_edited_since_the_merge(study, edits, expected):
    study.add(chat("one"))
    coding, complex_ = study.open("kim", "one"), study.code("CR")
    as_the_editor_sends(study, coding, 0, (0, "CR"), (8, "SR"), (19, "OQ"))
    codebook.merge_code(complex_, study.code("SR"))
    for segments in edits:
        as_the_editor_sends(study, coding, 0, *segments)
    study.submit(coding)
    assert separated(study, complex_)[: len(expected)] == expected


def test_separating_reaches_an_adjudication_made_since_the_merge(study):
    study.add(chat("one"))
    for name, last in (("kim", "CR"), ("lee", "AF")):
        coding = study.open(name, "one")
        for message, label in enumerate(("CR", "D+", last)):
            study.recode(coding, message, label)
        study.submit(coding)
    codebook.merge_code(complex_ := study.code("CR"), study.code("SR"))
    settled = adjudicating.open_next(study.member("rex"))
    study.recode(settled, 2, "SR")
    study.submit(settled)
    assert separated(study, complex_) == ["CR", "D+", "CR"]
