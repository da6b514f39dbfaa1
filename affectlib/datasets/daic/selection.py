"""Which phrases and video frames of an interview are used, whether read or simulated."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from affectlib.datasets.daic.manifest import REPAIRS
from affectlib.interview import Turn

PARTICIPANT, INTERVIEWER = "Participant", "Ellie"

# Tags are misspelt, hold spaces or are left unclosed, so they are matched by their brackets.
_MARKUP = re.compile(r"<[^>]*>?|\[[^\]]*\]?")
_WORD = re.compile(r"[\w']+")


class Row(NamedTuple):
    """One line of a transcript, with times in seconds."""

    start: float
    stop: float
    speaker: str
    text: str


def participant_turns(rows: Iterable[Row], id: str) -> list[Turn]:
    """Keep the participant's speech: not scrubbed, not markup alone, not in an interruption."""
    turns = []
    for start, stop, speaker, text in rows:
        text = text.lower()
        words = _WORD.findall(_MARKUP.sub(" ", text))
        spoken = bool(words) and "scrubbed_entry" not in text and stop > max(start, 0)
        if spoken and speaker == PARTICIPANT and not _interrupted(start, stop, id):
            # With a laugh or a sigh in the row, its times are no longer the word's.
            alone = len(words) == 1 and not _MARKUP.search(text)
            turns.append(Turn(max(start, 0), stop, words[0] if alone else ""))
    return sorted(turns)


def during_interview(times: np.ndarray, turns: Sequence[Turn], id: str) -> np.ndarray:
    """Mark the times from the participant's first phrase to the last, outside interruptions."""
    within = (times >= turns[0].start) & (times <= max(turn.stop for turn in turns))
    return within & ~_interrupted(times, times, id)


def _interrupted(start: float | np.ndarray, stop: float | np.ndarray, id: str) -> np.ndarray:
    begins, ends = REPAIRS["interruptions"].get(id, (np.inf, np.inf))
    return np.logical_and(stop > begins, start < ends)
