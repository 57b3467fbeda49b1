"""How each route is asked for. One that is not listed here gets a plain GET from the admin."""

import gc
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.core.files.base import ContentFile
from django.http import HttpResponseBase
from django.urls import reverse

from annotator.actions import codebook, jobs, resetting, unblinding
from annotator.formats.writing import WRITERS
from annotator.models import Coding, Job, ModelVersion
from annotator.queries.drafts import current_draft
from annotator.serving.programs import OBJECTS_BETWEEN_COLLECTIONS
from benchmarks.interfaces import generated
from benchmarks.interfaces.site import PILOT, Site
from modelsvc.experiments.results import chart_names
from tests.study import client_for, user
from tests.test_access import routes


@dataclass(frozen=True)
class Ask:
    """In `data` and `at`, a function is called with the site, before the timing starts."""

    label: str = ""
    method: str = "GET"
    data: dict[str, Any] = field(default_factory=dict)
    # The URL's parameters, where the usual ones will not do.
    at: dict[str, Any] = field(default_factory=dict)
    who: str = "ada"
    as_json: bool = False
    # It gives or changes the whole study, so its work has to grow with that.
    whole: bool = False
    # Puts the study in the state that is to be timed.
    first: Callable[[Site], object] = lambda site: None


def get(label: str = "", who: str = "ada", **query: Any) -> Ask:
    return Ask(label, data=query, who=who)


def post(label: str = "", who: str = "ada", **data: Any) -> Ask:
    return Ask(label, "POST", data, who=who)


def _edits(site: Site) -> list[dict[str, Any]]:
    marks = [{"start": 0, "code": site.codes.ids["CQ"], "origin": "changed"}]
    return [{"id": uuid.uuid4(), "target": "0", "value": marks, "after": _heads(site).get("0")}]


def _heads(site: Site) -> dict[str, str]:
    return current_draft(site.draft).heads


def _sheet(site: Site) -> ContentFile:
    rows = (
        f"{name},{n % 60 + 20}\n"
        for n, name in enumerate(site.project.sessions.values_list("name", flat=True))
    )
    return ContentFile("id,age\n" + "".join(rows), "ages.csv")


def _recording(site: Site) -> ContentFile:
    session = site.project.sessions.filter(recording="").latest("pk")
    return ContentFile(bytes(2**20), f"{session.name}.wav")


def _merged(site: Site) -> int:
    code, into = (site.project.codes.get(code=label) for label in ("CQ", "OQ"))
    codebook.merge_code(code, into)
    return code.pk


def _failed_job(site: Site) -> int:
    job = jobs.enqueue(site.project, "agreement", {})
    Job.objects.filter(pk=job.pk).update(state=Job.State.FAILED)
    return job.pk


def _pilot_version(site: Site) -> int:
    return ModelVersion.objects.filter(project__name=PILOT).earliest("pk").pk


def _all_in_sample(site: Site) -> None:
    """Opening such a session also finds its second coder. Otherwise the draw would decide what is timed."""
    site.project.sessions.filter(codings=None).update(in_sample=True)


def _lead_codes_too(site: Site) -> None:
    """They are then blind to every session of the sample that still wants a coder."""
    site.project.members.filter(name="ada").update(also_codes=True)


def _lead_has_looked(site: Site) -> None:
    """Every run is rolled back, so each would otherwise record the whole study as newly seen."""
    _lead_codes_too(site)
    unblinding.record(site.project.members.get(name="ada"), Coding.objects.all())


def _opening(site: Site) -> dict[str, Any]:
    return {"message": 0, "start": 0, "end": site.draft.session.messages.get(index=0).text.index(" ")}


COMMON, RARE, ABSENT = generated.WORDS[0], generated.WORDS[-1], "xylophone"
UNCODED, DISPUTED = {"session_id": Site.uncoded}, {"session_id": Site.to_adjudicate}
BARE_POSTS = """logout revoke-token revoke-invitation reanalyse reassign waive discard-import
    api-confirm-upload api-tour api-invitations api-use-version use-version train-row train api-train
    cancel-job use-starters api-use-starters refresh-proposals review-check review-judge reset-member
    reset-person"""

ASKS: dict[str, list[Ask]] = {name: [post()] for name in BARE_POSTS.split()} | {
    "project": [get(), get("coder", "kim")],
    "sessions": [
        get(),
        get("coder", "kim", status="mine"),
        get("by coders, last page", order="-coders", page=10**6),
        get("coded twice", status="double"),
        get("uncoded, by name", status="uncoded", name="1", order="name"),
    ],
    "search": [
        get("common word", words=COMMON),
        get("rare word", words=RARE),
        get("absent word", words=ABSENT),
        get("two words", words=f"{generated.WORDS[300]} {generated.WORDS[400]}"),
        get("by name", words=COMMON, order="-name"),
        get("code", code=lambda site: site.codes.ids["CQ"]),
        get("flagged", flagged="on"),
        get("coder", "kim", words=generated.WORDS[700], speaker="client"),
    ],
    "api-search": [get(words=RARE)],
    "analysis": [
        get(),
        get("by name", order="_session"),
        Ask("workbook", data={"download": "scores.xlsx"}, whole=True),
    ],
    "sequences": [
        get(),
        get("codes, lag 10", by="codes", lag=10, direction="all"),
        get("chart", download="chart.png"),
    ],
    "sequence-examples": [
        get(first="OQ", then="CQ", by="codes"),
        get("rare", first="ST", then="WA", by="codes"),
    ],
    "comparisons": [get(), post(field="site", participant="participant")],
    "api-analysis": [Ask(whole=True)],
    "export-file": [Ask(name, data={"format": name}, whole=True) for name in WRITERS],
    "api-export": [Ask(data={"what": "all"}, whole=True)],
    "editor": [get(who="kim")],
    "api-coding": [get(who="kim")],
    "api-edits": [get(who="kim"), Ask("", "POST", {"edits": _edits}, who="kim", as_json=True)],
    "api-submit": [Ask("", "POST", {"heads": _heads}, who="kim", as_json=True)],
    "api-skip": [
        post(message=0, start=0, end=lambda site: _opening(site)["end"], skipped=True, revision=0),
    ],
    "next": [Ask("", "POST", who="rex", first=_all_in_sample)],
    "api-next": [post(who="lee")],
    "open": [Ask("", "POST", at=UNCODED, who="kim", first=_all_in_sample)],
    "api-open": [Ask("", "POST", at=UNCODED, who="kim", first=_all_in_sample)],
    "adjudicate-next": [post()],
    "adjudicate": [Ask("", "POST", at=DISPUTED)],
    "api-adjudicate": [Ask("", "POST", at=DISPUTED)],
    "reopen": [Ask("", "POST", at={"coding_id": lambda site: site.session.codings.get().pk})],
    "assign": [post(coder=lambda site: site.draft.member_id, session=Site.uncoded)],
    "share-out": [Ask("", "POST", whole=True)],
    "api-assign": [Ask("", "POST", whole=True)],
    "workflow": [Ask("", "POST", {"double_share": 30}, whole=True)],
    "change-practice": [post(session=lambda site: site.session.pk)],
    "change-member": [post(role="reviewer", active="on")],
    "change-recording": [post(recording=lambda site: ContentFile(bytes(2**20), "other.wav"))],
    "message": [get(), post(fix="", speaker="Coach", role="provider", text="Hello again.", revision=0)],
    "privacy": [
        get(),
        Ask("find", "POST", {"words": RARE, "stand_in": "[name]"}, whole=True),
        Ask("redact", "POST", {"words": RARE, "stand_in": "[name]", "confirm": ""}, whole=True),
    ],
    "erase": [post(participant="P5", confirmation="erase")],
    "delete-project": [Ask("", "POST", {"confirmation": lambda site: site.project.name}, whole=True)],
    "merge-code": [post(into=lambda site: site.codes.ids["CQ"])],
    "unmerge-code": [Ask("", "POST", at={"code_id": _merged})],
    "import": [get(), post(files=Site.new_sessions)],
    "api-import": [post(files=Site.new_sessions)],
    "api-uploads": [post(files=Site.new_sessions)],
    "import-recordings": [Ask("", "POST", {"recordings": _recording}, whole=True)],
    "api-recordings": [Ask("", "POST", {"files": _recording}, whole=True)],
    "import-metadata": [Ask("", "POST", {"sheet": _sheet}, whole=True)],
    "api-metadata": [Ask("", "POST", {"file": _sheet}, whole=True)],
    "api-projects": [get(), post(name="Another", codebook="misc")],
    "model-from-elsewhere": [post(version=_pilot_version)],
    "vectors": [post(vectors=lambda site: ContentFile("ta 0.1 0.2\nte 0.3 0.4\n", "glove.txt"))],
    "api-experiments": [Ask("", "POST", {"task": "segmenter", "methods": ["crf"]}, as_json=True)],
    "api-review": [get(), post()],
    "api-review-judge": [post(dismissed=True)],
    "api-proposals": [get(), post()],
    "learning-settings": [post(queue_order="informative", retrain_every=10)],
    "chart": [Ask(at={"name": lambda site: chart_names(site.project.experiments.earliest("pk").result)[0]})],
    "starter": [Ask(at={"name": "speech"})],
    "reset": [Ask(at={"token": lambda site: resetting.give_link(None, user("lee"))})],
    "change-person": [post(active="on")],
    "backups": [get(), post()],
    "retry-job": [Ask("", "POST", at={"job_id": _failed_job})],
}
# Timed once more, for a lead who shares the coding.
KEPT_BLIND = "project sessions search review dashboard agreement analysis sequences sequence-examples export"
# With the reason.
NOT_TIMED = {
    "api-tag": "it only waits for the job `tag`",
    "download-backup": "it only sends a file",
} | dict.fromkeys(
    ("disconnect", "mfa_deactivate_totp", "mfa_view_recovery_codes"),
    "it needs a second factor or single sign-on",
)


def asks() -> Iterator[tuple[str, str, Ask]]:
    """Each request's title and route, for every route in the URL table."""
    for route, _ in routes():
        own = ASKS.get(route, [get()]) * (route not in NOT_TIMED)
        if route in KEPT_BLIND.split():
            own.append(replace(own[0], label="lead who codes", first=_lead_has_looked))
        if route == "sequence-examples":
            own.append(replace(own[0], label="lead who codes, first look", first=_lead_codes_too))
        for ask in own:
            yield f"{ask.method} {route}" + f" ({ask.label})" * bool(ask.label), route, ask


def prepare(site: Site, route: str, ask: Ask) -> Callable[[], None]:
    """A function that makes the request, and reads the whole answer."""

    def worked_out(values: dict[str, Any]) -> dict[str, Any]:
        return {name: value(site) if callable(value) else value for name, value in values.items()}

    ask.first(site)
    given = worked_out(ask.at)
    arguments = {
        name: given[name] if name in given else site.argument(name) for name in dict(routes())[route]
    }
    url, data = reverse(route, kwargs=arguments), worked_out(ask.data)
    client = client_for(ask.who)
    # A server does these once, when it starts.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    client.handler.load_middleware()
    send = getattr(client, ask.method.lower())
    options = {"content_type": "application/json"} if ask.as_json else {}
    return lambda: _read(send(url, data, **options))


def _read(response: HttpResponseBase) -> None:
    if response.status_code >= 400:
        raise RuntimeError(f"the answer was {response.status_code}")
    for _ in getattr(response, "streaming_content", ()):
        pass
    # A page that refuses says why in a notice, and still answers with a redirect.
    for notice in getattr(response.wsgi_request, "_messages", ()):
        if notice.level_tag == "error":
            raise RuntimeError(notice.message)
