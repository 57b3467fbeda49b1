import io
import random
import zipfile
from dataclasses import replace

import pytest
import xmlschema

from annotator.formats import limits
from modelsvc.corpus import Coding, Message, Segment, Session
from tests.formats.coded.examples import TALK, place, project, project_xml, selection, text_source, told
from tests.formats.files import coded, read, refusal, write, zipped
from tests.formats.test_properties import random_sessions


def test_each_users_codings_come_with_notes_variables_and_sets():
    source = text_source(
        selection(*place("Well done."), inside="<Description>Warm</Description>"),
        selection(*place("What next?"), "C3", inside='<NoteRef targetGUID="N1"/>'),
        selection(*place("What next?"), "C4", user="U2"),
    )
    more = """<Variables><Variable guid="V1" name="age"/></Variables><Cases><Case><SourceRef targetGUID="S1"/>
    <VariableValue><VariableRef targetGUID="V1"/><IntegerValue>52</IntegerValue></VariableValue>
    </Case></Cases><Notes><Note guid="N1"><PlainTextContent>Or closed?</PlainTextContent></Note></Notes>
    <Sets><Set name="Pilot"><MemberSource targetGUID="S1"/></Set></Sets>"""
    (session,) = read("a.qdpx", project(source, more=more))
    kim, lee = session.codings
    assert (session.id, session.meta, kim.coder, lee.coder) == (
        "Visit 1",
        {"sets": "Pilot", "age": "52"},
        "Kim",
        "Lee",
    )
    assert [(s.code, s.note) for s in kim.segments[:2]] == [("AF", "Warm"), ("Open", "Or closed?")]
    assert coded(session, 1)[1] == ("What next?", "Question > Other")


@pytest.mark.parametrize("name", ["", "You miss it."])
@pytest.mark.parametrize(
    ("stored", "counted"),
    [
        (TALK.replace("\n", "\r\n"), TALK.replace("\n", "\r\n")),
        (TALK.replace("\n", "\r\n"), TALK),
        ("\ufeff" + TALK, TALK),
        ("\ufeff" + TALK, "\ufeff" + TALK),
        (TALK.replace("cook", "🍳"), TALK.replace("cook", "xx")),
    ],
)
def test_positions_fit_however_line_ends_marks_and_emoji_were_counted(stored, counted, name):
    source = text_source(selection(*place("You miss", counted), name=name))
    assert coded(read("a.qdpx", project(source, stored))[0])[-2:] == [("You miss", "AF"), ("it.", None)]


def test_a_recordings_transcript_is_read_and_what_has_no_text_is_reported():
    start, end = place("Well done.")
    content = project(
        f"""<PictureSource name="Meal.jpg"/><TextSource name="Gone" plainTextPath="absolute:///notes.txt"/>
        <AudioSource name="Visit.mp3"><Transcript plainTextPath="internal://AB.txt">
        <SyncPoint guid="P1" position="{start}"/><SyncPoint guid="P2" position="{end}"/>
        <TranscriptSelection fromSyncPoint="P1" toSyncPoint="P2"><Coding><CodeRef targetGUID="C1"/></Coding>
        </TranscriptSelection></Transcript>
        <AudioSelection><Coding><CodeRef targetGUID="C1"/></Coding></AudioSelection></AudioSource>"""
    )
    (session,) = read("a.qdpx", content)
    assert (session.id, coded(session)[0]) == ("Visit", ("Well done.", "AF"))
    assert all(words in told("a.qdpx", content) for words in ("“Meal.jpg”", "“Gone”", "a recording's time"))


def test_highlights_with_no_code_are_not_taken_for_a_parse():
    content = project(text_source(selection(*place("Well done."), code=None)))
    assert read("a.qdpx", content)[0].codings == ()
    assert "Left out: highlights" in told("a.qdpx", content)


def test_documents_of_one_name_stay_apart_and_a_bare_project_file_is_read():
    inline = f'<TextSource name="Visit"><PlainTextContent>{TALK}</PlainTextContent></TextSource>'
    assert [session.id for session in read("a.qde", project_xml(inline * 2))] == ["Visit", "Visit (2)"]


def test_a_project_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5000)
    assert "unpacks to over" in refusal("a.qdpx", project(text_source() * 10, TALK * 10)).cause


def test_entities_are_refused():
    xml = project_xml(text_source("&a;")).replace("<Project", '<!DOCTYPE p [<!ENTITY a "b">]><Project')
    assert "declares entities" in refusal("a.qdpx", zipped({"project.qde": xml})).cause


def as_refi_holds(session):
    messages = tuple(replace(message, text=message.text.replace("\r", " ")) for message in session.messages)
    codings = tuple(
        replace(
            coding,
            segments=tuple(replace(each, origin=None, flag=False, reply_to=None) for each in coding.segments),
            memo=coding.memo.lstrip("\ufeff"),
        )
        for coding in session.codings
    )
    return replace(session, messages=messages, codings=codings)


def test_any_sessions_come_back_from_an_export():
    for seed in range(100):
        sessions = random_sessions(random.Random(seed))
        assert read("a.qdpx", write("qdpx", sessions)) == list(map(as_refi_holds, sessions)), seed


def test_exports_validate_against_the_standards_schema(shared):
    schema = xmlschema.XMLSchema(shared / "formats/qdpx/refi-tools/Project.xsd")
    awkward = Session(
        "<\x01>",
        "email",
        (Message("A&B", "\x0b\x02]]>"),),
        codings=(Coding("\x03", (Segment(0, 1, 5, '"'),)),),
    )
    for sessions in [[], [awkward], *(random_sessions(random.Random(seed)) for seed in range(8))]:
        archive = zipfile.ZipFile(io.BytesIO(write("qdpx", sessions)))
        xml = archive.read("project.qde").decode()
        schema.validate(xml)
        root = xmlschema.XMLResource(xml).root
        guids = [element.get("guid") for element in root.iter() if element.get("guid")]
        used = {element.get(name) for element in root.iter() for name in ("targetGUID", "creatingUser")}
        assert len(set(guids)) == len(guids) and used - {None} <= set(guids)
