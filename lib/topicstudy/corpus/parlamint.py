"""ParlaMint: a document for each speech, with its speaker's name and party on the day."""

import re
from collections.abc import Iterator
from functools import cache

from .tei import Element, Record, date_of, person_name, plain, reading_text

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
ROLES = ("chair", "regular", "guest")
PARTY_KINDS = ("parliamentaryGroup", "politicalParty", "party")  # the first that a speaker belongs to counts


def is_sitting(name: str, work: Element) -> bool:
    """Interviews have utterances too, but stay whole."""
    marks = " ".join([name, work.get(XML_ID, ""), *work.xpath("@ana | text//u/@ana")])
    return work.find("text//u") is not None and bool(
        re.search(rf"ParlaMint|#(parla\.|{'|'.join(ROLES)})", marks)
    )


def read_speeches(name: str, sitting: Element) -> Iterator[Record]:
    dated = sitting.xpath("teiHeader//settingDesc//date/@*[name()='when' or name()='from']")
    date = str(dated[0]) if dated else date_of(sitting)
    for number, speech in enumerate(sitting.xpath("text//u[not(ancestor::u)]"), 1):
        own_id = speech.get(XML_ID, "")
        yield {
            "id": own_id if own_id.startswith("ParlaMint") else f"{name}:{number}",
            "speaker_id": speech.get("who", "").lstrip("#") or None,
            "role": next((role for role in ROLES if f"#{role}" in speech.get("ana", "")), None),
            "sitting": sitting.get(XML_ID, name),
            "date": date,
            "text": reading_text(speech),
        }


def read_plain_speeches(text: str) -> Iterator[Record]:
    """The plain-text release has a speech on each line after its id, and remarks in double brackets."""
    for line in filter(None, text.splitlines()):
        speech_id, _, speech = line.partition("\t")
        yield {"id": speech_id, "text": re.sub(r"\s*\[\[[^\]]*\]\]", "", speech).strip()}


def listed_in(root: Element) -> dict[str, Element]:
    """The persons and organisations that a file describes, by id."""
    return {entry.get(XML_ID): entry for entry in root.iter("person", "org")}


def add_speakers(speeches: list[Record], listed: dict[str, Element]) -> None:
    @cache
    def speaker(who: str | None, day: str) -> Record:
        if who not in listed:
            return {"speaker": who, "party": None}
        names = listed[who].findall("persName")
        names = [name for name in names if _holds(name, day)] or names
        return {"speaker": person_name(names[0]) if names else who, "party": _party(listed[who], day, listed)}

    for speech in speeches:
        speech.update(speaker(speech["speaker_id"], speech["date"] or ""))


def _holds(fact: Element, day: str) -> bool:
    """A bound may be a year, a day or a moment."""
    day, start, end = day[:10], fact.get("from", "")[:10], fact.get("to", "")[:10]
    return start[: len(day)] <= day and day[: len(end)] <= end


def _party(person: Element, day: str, listed: dict[str, Element]) -> str | None:
    ties = [
        tie for tie in person.iter("affiliation") if _holds(tie, day) and tie.get("role") != "candidateMP"
    ]
    parties: dict[str, str] = {}
    for tie in sorted(ties, key=lambda tie: tie.get("from", "")):  # on the day of a change, the new party
        reference = tie.get("ref", "").lstrip("#")
        kind, _, name = reference.partition(".")  # ids such as party.SPÖ serve if the list is missing
        if (org := listed.get(reference)) is not None:
            names = org.findall("orgName[@full='abb']") + org.findall("orgName")
            kind, name = org.get("role", kind), plain(names[0]) if names else name
        parties[kind] = name
    return next((parties[kind] for kind in PARTY_KINDS if kind in parties), None)
