"""What the log and `evaluate` say of lives in the zoo."""

from typing import Any

import numpy as np

from evosoma.common.arrays import Arrays, known_mean
from evosoma.loop.episodes import WHEN
from evosoma.tasks.zoo.kernels import TESTS

MOVER = 0.1  # the least share of its moves in which a mover advances
LEARNER = 0.75  # the least arena score of a learner after life; it must have gained GAIN as well
GAIN = 0.2


def log_columns(outcome: Arrays) -> dict[str, float]:
    before, after = ((outcome[f"{when}_prey"] + outcome[f"{when}_predator"]) / 2 for when in WHEN)
    return {
        "arena_before": known_mean(before),
        "arena_after": known_mean(after),
        **{f"{when}_{test}": known_mean(outcome[f"{when}_{test}"]) for when in WHEN for test in TESTS},
        **{f"skill_{when}": min(known_mean(outcome[f"{when}_{test}"]) for test in TESTS) for when in WHEN},
        "movers": float(np.mean(outcome["advances"] >= MOVER * outcome["steps"])),
        "learners": known_mean(np.where(np.isnan(after), np.nan, (after >= LEARNER) & (after - before >= GAIN))),
    }


def findings(outcome: Arrays, brain_means: dict[str, float]) -> dict[str, Any]:
    arena = {when: {test: known_mean(outcome[f"{when}_{test}"]) for test in TESTS} for when in WHEN}
    scores = {when: (rates["prey"] + rates["predator"]) / 2 for when, rates in arena.items()}
    life = {
        name: known_mean(outcome[key]) for name, key in (("moves", "steps"), ("meals", "meals"), ("bites", "bites"))
    }
    skill = {when: min(rates.values()) for when, rates in arena.items()}
    return {"skill": skill, "arena": scores, **arena, "life": life | brain_means}
