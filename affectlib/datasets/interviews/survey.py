"""Read every interview through, leaving out and naming those that cannot be used."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from affectlib.cache import cached
from affectlib.datasets.interviews.faces import read_face
from affectlib.datasets.interviews.files import Entry, Inventory, StoredFile
from affectlib.datasets.interviews.media import NEEDS, StoredMedia
from affectlib.datasets.interviews.transcripts import during_interview, participant_turns
from affectlib.errors import DataError
from affectlib.features import check_audio, is_silent, sample_rate_notes
from affectlib.features.parallel import n_workers
from affectlib.interview import Interview, Interviews, Turn

_MAX_OVERRUN = 2.0  # seconds by which speech may outlast the audio; such a phrase is cut short
_LEAST_TRACKED = 0.1  # share of the interview


class Facts(NamedTuple):
    """What one file holds, and ``notes`` on any repair."""

    channels: int
    rate: float
    seconds: float
    lost: float = 0.0  # share of the interview without a tracked face
    notes: tuple[str, ...] = ()


class Survey(NamedTuple):
    """The usable interviews, their facts by role and id, and what is wrong with the rest."""

    interviews: Interviews
    facts: dict[str, dict[str, Facts]]
    problems: list[str]


@dataclass
class _Found:
    """One interview's phrases and, by role, its usable files, their facts and others' faults."""

    turns: tuple[Turn, ...] = ()
    files: dict[str, StoredFile] = field(default_factory=dict)
    facts: dict[str, Facts] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    fatal: str = ""


def survey(inventory: Inventory) -> Survey:
    """Read an inventory's files. A kind of file is used if most interviews have a usable one."""
    entries = inventory.entries
    with_transcripts = sum("transcript" in entry.files for entry in entries)
    transcribed = 2 * with_transcripts > sum(not entry.fault for entry in entries if entry.files)
    layout = replace(inventory, entries=[])  # all that a worker needs
    parallel = Parallel(n_workers(len(entries)), prefer="threads")
    found = parallel(delayed(_read)(entry, layout, transcribed) for entry in entries)
    widths, problems = _usual_widths([one for one in found if not one.fatal])
    notes, interviews, causes = list(inventory.source.notes), [], {}
    facts: dict[str, dict[str, Facts]] = {role: {} for role in widths}
    for entry, one in zip(entries, found, strict=True):
        if cause := _fault(one, widths):
            causes[entry.id] = cause
            continue
        for role in widths:
            facts[role][entry.id] = one.facts[role]
        files = tuple((role, one.files[role]) for role in widths)
        turns = one.turns or (Turn(0.0, one.facts[files[0][0]].seconds if files else 0.0),)
        media = StoredMedia(files, turns, entry.interruption, inventory.tracker)
        person = entry.gender, entry.score, entry.depressed, entry.speaker
        interviews.append(Interview(entry.id, entry.partition, media, *person))
        notes += entry.repairs
    for partition in ("train", "dev"):
        if not any(interview.partition == partition for interview in interviews):
            why = _exclusions({e.id: causes[e.id] for e in entries if e.partition == partition})
            reasons = " ".join(why) or "None is listed."
            raise DataError(f"{inventory.root}: no {partition} interview can be read. {reasons}")
    if not transcribed:
        notes.append(
            f"{'Most interviews have' if with_transcripts else 'There are'} no transcripts, so all "
            "of each recording counts as the participant's, and there are no token words."
        )
    problems += _exclusions(causes)
    notes += _remarks(facts) + problems
    source = replace(inventory.source, notes=tuple(notes), excluded=tuple(causes))
    return Survey(Interviews(interviews, source, inventory.scale), facts, problems)


def _read(entry: Entry, layout: Inventory, transcribed: bool) -> _Found:
    if entry.fault or not entry.files:
        return _Found(fatal=entry.fault or "its files are missing")
    try:
        found = _Found(_turns(entry, layout) if transcribed else ())
    except DataError as error:
        return _Found(fatal=str(error))
    for role in filter(entry.files.get, NEEDS):
        try:
            file = entry.files[role].with_digest()
            alone = StoredMedia(((role, file),), found.turns, entry.interruption, layout.tracker)
            # A zip's digests are only declared, so each copy of it is read through once.
            place = f"{file.path} {file.path.stat().st_mtime_ns}" if file.member else ""
            found.facts[role] = _read_through(alone, place)
            found.files[role] = file
        except DataError as error:
            found.faults[role] = str(error)
    return found


def _turns(entry: Entry, layout: Inventory) -> tuple[Turn, ...]:
    if not (file := entry.files.get("transcript")):
        raise DataError("its transcript is missing")
    if turns := participant_turns(layout.read_transcript(file.read(), entry), entry.interruption):
        return tuple(turns)
    raise DataError(f"{file.name}: no row holds speech by the participant")


@cached()
def _read_through(media: StoredMedia, place: str) -> Facts:
    """Return the facts of the media's one file. ``place`` serves only as part of the cache key."""
    role, file = media.files[0]
    return _audio_facts(media, file) if role == "audio" else _face_facts(media, file, role)


def _audio_facts(media: StoredMedia, file: StoredFile) -> Facts:
    info = check_audio(file.read())
    if media.spoken:
        if (overrun := max(turn.stop for turn in media.spoken) - info.seconds) > _MAX_OVERRUN:
            raise DataError(f"{file.name}: it ends {overrun:.0f} s before the transcript does")
        signal, rate = media.audio()
        phrases = [signal[round(t.start * rate) : round(t.stop * rate)] for t in media.spoken]
        if is_silent(np.concatenate(phrases), rate):
            raise DataError(f"{file.name}: it is silent where the participant should be heard")
    return Facts(1, info.rate, info.seconds, notes=info.notes)


def _face_facts(media: StoredMedia, file: StoredFile, role: str) -> Facts:
    track = read_face(file, role, media.tracker)
    turns = media.spoken or [Turn(track.times[0], track.times[-1])]
    kept = track.tracked & during_interview(track.times, turns, media.interruption)
    share = kept.sum() / track.rate / (max(turn.stop for turn in turns) - turns[0].start)
    if share < _LEAST_TRACKED:
        raise DataError(f"{file.name}: the face is tracked in {share:.0%} of the interview")
    return Facts(track.values.shape[1], track.rate, float(track.times[-1]), max(1 - share, 0))


def _usual_widths(found: list[_Found]) -> tuple[dict[str, int], list[str]]:
    """Return the channels of each role that most interviews have, and notes on the other roles."""
    usual, unused = {}, defaultdict(list)
    for role, what in NEEDS.items():
        widths = Counter(one.facts[role].channels for one in found if role in one.facts)
        faults = [one.faults[role] for one in found if role in one.faults]
        if 2 * widths.total() > len(found):
            usual[role] = widths.most_common(1)[0][0]
        elif widths or faults:
            unused[f" ({faults[0]})" if faults else ""].append(what)
    return usual, [
        f"Not used, as most interviews have no usable one: {', '.join(dict.fromkeys(what))}{why}."
        for why, what in unused.items()
    ]


def _fault(found: _Found, widths: dict[str, int]) -> str:
    if found.fatal:
        return found.fatal
    for role, width in widths.items():
        if role not in found.facts:
            return found.faults.get(role, f"it has no {NEEDS[role]}")
        if (own := found.facts[role].channels) != width:
            return f"{found.files[role].name}: it has {own} channels, and most have {width}"
    return ""


def _exclusions(causes: dict[str, str]) -> list[str]:
    """Name the interviews of each cause in one line, whatever the numbers in its wording."""
    alike = defaultdict(list)
    for id, cause in causes.items():
        alike[re.sub(r"\d+", "", re.sub(rf"(?i)\b{re.escape(id)}(?=[._])", "", cause))].append(id)
    return [
        f"{', '.join(ids)}: left out{'; ' if len(ids) == 1 else ' alike; '}{causes[ids[0]]}."
        for ids in alike.values()
    ]


def _remarks(facts: dict[str, dict[str, Facts]]) -> list[str]:
    """Say what was mended in the audio, and where the interviews differ in rate."""
    audio, mended = facts.get("audio", {}), defaultdict(list)
    for id, one in audio.items():
        for note in one.notes:
            mended[note].append(id)
    notes = [f"{', '.join(ids)}: {note}" for note, ids in mended.items()]
    notes += sample_rate_notes({id: int(one.rate) for id, one in audio.items()})
    rates = {one.rate for role in facts.keys() - {"audio"} for one in facts[role].values()}
    if len(rates) > 1:
        listed = ", ".join(f"{rate:g}" for rate in sorted(rates))
        notes.append(f"The videos' frame rates differ ({listed}), and so do VTC's delays.")
    return notes
