"""ELAN's annotation documents, read from any version and written as EAF 3.0."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from html import escape
from itertools import count
from xml.etree.ElementTree import Element

from annotator.formats.containers.xml import escaped, parse_xml, tag
from annotator.formats.context import Context
from annotator.formats.errors import Invalid, located, quoted
from annotator.formats.source import Found, Source
from annotator.formats.transcripts.speech import time_value
from annotator.formats.transcripts.tier_export import RECORD, Layout, shown, write_zip
from annotator.formats.transcripts.tier_import import from_record
from annotator.formats.transcripts.tiers import Interval, Tier, from_tiers
from modelsvc.corpus import CodeRoles, Session

ROOT = "ANNOTATION_DOCUMENT"
SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
DEEPEST = 50


def recognises(source: Source) -> bool:
    head = source.opening
    return source.extension == ".eaf" or (head.startswith("<") and f"<{ROOT}" in head)


def read(source: Source, codes: CodeRoles) -> Iterator[Found]:
    root = parse_xml(source.name, source.whole())
    if root.tag != ROOT:
        raise source.error("This XML is not an ELAN document. Check that it is the right file.")
    with located(source.name, None):
        tiers = _tiers(root)
    record = root.findtext(f"HEADER/PROPERTY[@NAME='{RECORD}']")
    yield from_record(source, tiers, record) if record else from_tiers(source, tiers, codes)


def _tiers(root: Element) -> list[Tier]:
    times = _slot_times(root)
    annotations = {item.get("ANNOTATION_ID", ""): item for item in root.iterfind("TIER/ANNOTATION/*")}
    closed = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in root.iter("LINGUISTIC_TYPE")
        if kind.get("CONTROLLED_VOCABULARY_REF")
    }
    elements = {element.get("TIER_ID", ""): element for element in root.iter("TIER")}
    tiers = {}
    for name, element in elements.items():
        intervals = [
            Interval(*_span(item, annotations, times), text)
            for item in element.iterfind("ANNOTATION/*")
            if (text := item.findtext("ANNOTATION_VALUE", "").strip())
        ]
        intervals.sort(key=lambda interval: interval.start)
        labels_only = element.get("LINGUISTIC_TYPE_REF", "") in closed
        tiers[name] = Tier(name, intervals, element.get("PARTICIPANT", ""), labels_only=labels_only)
    for name, tier in tiers.items():
        # Only the top of the line matters: it tells whose speech a dependent tier is about.
        for _ in range(DEEPEST):
            name = elements[name].get("PARENT_REF", "")
            if not name or name not in tiers:
                break
            tier.parent = tiers[name]
    return list(tiers.values())


def _slot_times(root: Element) -> dict[str, float]:
    """Slots are listed in order, so one with no time of its own takes the time before it."""
    times, last = {}, 0.0
    for slot in root.iter("TIME_SLOT"):
        last = time_value(slot.get("TIME_VALUE")) / 1000 if slot.get("TIME_VALUE") else last
        times[slot.get("TIME_SLOT_ID", "")] = last
    return times


def _span(
    item: Element, annotations: Mapping[str, Element], times: Mapping[str, float]
) -> tuple[float, float]:
    """An annotation that refers to another has that one's times."""
    name = item.get("ANNOTATION_ID", "")
    for _ in range(DEEPEST):
        first, last = item.get("TIME_SLOT_REF1", ""), item.get("TIME_SLOT_REF2", "")
        if first in times and last in times:
            return times[first], times[last]
        item = annotations.get(item.get("ANNOTATION_REF", ""), item)
    raise Invalid(f"The annotation {quoted(name)} has no place in time. Save the file again from ELAN.")


def write(sessions: Iterable[Session], context: Context) -> Iterator[bytes]:
    return write_zip(sessions, context, "eaf", lambda layout: _document(layout, context.names))


def _document(layout: Layout, names: Mapping[str, str]) -> bytes:
    times = [time for tier in layout.tiers for start, end, _ in tier.intervals for time in (start, end)]
    slots = (
        f'<TIME_SLOT TIME_SLOT_ID="ts{slot + 1}" TIME_VALUE="{round(times[slot] * 1000)}"/>\n'
        for slot in sorted(range(len(times)), key=times.__getitem__)
    )
    properties = tag("PROPERTY", str(len(times) // 2), NAME="lastUsedAnnotationId")
    properties += tag("PROPERTY", escape(layout.record_text, quote=False), NAME=RECORD)
    numbers = count(1)
    used = {interval.text: "" for tier in layout.tiers if tier.labels_only for interval in tier.intervals}
    parts = [
        f'<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">{properties}</HEADER>\n',
        tag("TIME_ORDER", "".join(slots)),
        *(_tier(tier, numbers) for tier in layout.tiers),
        *_types(used | {shown(code): shown(name) for code, name in names.items()}),
    ]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = tag(ROOT, "".join(parts), **SCHEMA, AUTHOR="Turnmark", DATE=now, FORMAT="3.0", VERSION="3.0")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{root}'.encode()


def _tier(tier: Tier, numbers: Iterator[int]) -> str:
    """An annotation's number gives those of its two slots."""
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" TIME_SLOT_REF1="ts{2 * number - 1}" '
        f'TIME_SLOT_REF2="ts{2 * number}"><ANNOTATION_VALUE>{escape(interval.text, quote=False)}'
        "</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
        for interval, number in zip(tier.intervals, numbers, strict=False)
    )
    kind = "code" if tier.labels_only else "segment" if tier.parent else "speech"
    links = {"PARTICIPANT": tier.participant, "PARENT_REF": tier.parent and tier.parent.name}
    return tag("TIER", annotations, LINGUISTIC_TYPE_REF=kind, TIER_ID=tier.name, **links)


def _types(names: Mapping[str, str]) -> Iterator[str]:
    """The kinds of tier, and the codebook as the list from which ELAN offers codes."""
    inside = {"CONSTRAINTS": "Included_In"}
    kinds = {"speech": {}, "segment": inside, "code": inside | {"CONTROLLED_VOCABULARY_REF": "codes"}}
    for kind, rules in kinds.items():
        yield tag("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=kind, TIME_ALIGNABLE="true", **rules)
    yield tag("LANGUAGE", LANG_ID="und", LANG_LABEL="undetermined (und)")
    yield tag("CONSTRAINT", STEREOTYPE="Included_In", DESCRIPTION="Within the parent's time")
    values = (
        tag("CVE_VALUE", escaped(code), LANG_REF="und", DESCRIPTION=name) for code, name in names.items()
    )
    entries = "".join(tag("CV_ENTRY_ML", value, CVE_ID=f"code{n}") for n, value in enumerate(values, 1))
    description = tag("DESCRIPTION", "The codebook", LANG_REF="und")
    yield tag("CONTROLLED_VOCABULARY", description + entries, CV_ID="codes")
