"""A simulated DAIC-WOZ: who takes part, and how they answer the PHQ-8."""

from math import ceil

import numpy as np

from affectlib.corpus import GENDERS, Source
from affectlib.datasets.interviews.daic_woz import known_faults
from affectlib.datasets.interviews.manifest import FAULTS, IDS, ITEMS, NAME, REPAIRS, label_2016
from affectlib.datasets.simulation.interview import SIZES, Effects, SimulatedMedia
from affectlib.interview import Interview, Interviews

# Each partition's depressed women, depressed men, other women and other men. The full dev counts
# and the test total are the corpus's; the other cells are plausible guesses.
_GROUPS = {
    "small": {"train": (4, 4, 10, 10), "dev": (3, 4, 6, 5), "test": (2, 2, 6, 6)},
    "full": {"train": (12, 9, 32, 54), "dev": (3, 4, 16, 12), "test": (5, 4, 19, 19)},
}


def simulate_interviews(size: str = "small", seed: int = 0, **effects: float) -> Interviews:
    """Simulate DAIC-WOZ, with 2016-style labels, FACET features and test labels.

    Nothing is synthesised until a system asks for it.

    Parameters
    ----------
    size : {"small", "full"}
        62 interviews of about 25 s with 4 landmarks, or 189 of about 16 minutes with 68.
    seed : int
    **effects : float
        ``coordination``, ``voice`` and ``face`` (each 0.7) say how many deviations between
        speakers a trait moves for 6 PHQ-8 points; with all three at 0, labels cannot be predicted.
        ``gender`` (0) strengthens the voice effect in women by this share, and weakens it in men.
    """
    people = simulate_participants(size, seed, Effects(**effects))
    return Interviews((interview for interview, _ in people), Source(NAME, "simulated", "2016"))


def simulate_participants(
    size: str, seed: int, effects: Effects, fraction: float = 1.0
) -> list[tuple[Interview, SimulatedMedia]]:
    """Draw the participants. Any ``fraction`` keeps both classes of both genders everywhere."""
    if size not in SIZES:
        raise ValueError(f"size is {size!r}, not one of {tuple(SIZES)}")
    if not 0 < fraction <= 1:
        raise ValueError(f"fraction is {fraction}, not above 0 and at most 1")
    rng = np.random.default_rng(seed)
    groups = [(depressed, gender) for depressed in (True, False) for gender in GENDERS]
    places = [
        (partition, *group)
        for partition, counts in _GROUPS[size].items()
        for group, count in zip(groups, counts, strict=True)
        for _ in range(ceil(count * fraction - 0.5) or 1)
    ]
    people = []
    for id, (partition, depressed, gender) in zip(_deal_ids(places, rng), places, strict=True):
        answers, female = _answers(depressed, rng), gender == "female"
        media = SimulatedMedia(id, seed, SIZES[size], female, answers, effects, *known_faults(id))
        people.append((Interview(id, partition, media, gender, sum(answers), depressed), media))
    return sorted(people, key=lambda person: person[0].id)


def _deal_ids(places: list[tuple[str, bool, str]], rng: np.random.Generator) -> list[str]:
    """Give out the real ids, those with known faults first, so that small copies have them too."""
    faulty = [id for ids in (*REPAIRS.values(), *FAULTS.values()) for id in ids]
    # The mislabelled interview has a high score, and the truncated one is in dev.
    fixed = {
        places.index(("train", True, "female")): REPAIRS["label_from_score"][0],
        places.index(("dev", False, "female")): FAULTS["truncated_zip"][0],
    }
    free = [id for id in dict.fromkeys(faulty + IDS) if id not in fixed.values()]
    shuffled = iter(rng.permutation(free[: len(places) - len(fixed)]).tolist())
    return [fixed.get(place) or next(shuffled) for place in range(len(places))]


def _answers(depressed: bool, rng: np.random.Generator) -> tuple[int, ...]:
    """Draw item scores around a severity, until the 2016 rule gives the wanted label."""
    while True:
        items = rng.binomial(3, rng.beta(1.1, 2.8), len(ITEMS)).tolist()
        if label_2016(items) == depressed:
            return tuple(items)
