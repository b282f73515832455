"""Ask/tell searches over arrays: `candidates = search.ask()`, then `search.tell(fitness)`. Higher is better."""

from typing import Any

from evosoma.common.settings import look_up

SEARCHES: dict[str, Any] = {
    "cmaes": "evosoma.search.cmaes:CMAES",
    "sep-cmaes": "evosoma.search.separable:SeparableCMAES",
    "lm-maes": "evosoma.search.lmmaes:LMMAES",
    "openes": "evosoma.search.openes:OpenES",
    "restarts": "evosoma.search.restarts:Restarts",
    "race": "evosoma.search.race:Race",
    "ga": "evosoma.search.genetic:GA",
    "tournament": "evosoma.search.tournament:TournamentGA",
}


def __getattr__(name: str) -> Any:
    """`from evosoma.search import CMAES` imports only that search."""
    classes = {entry.partition(":")[2]: entry for entry in SEARCHES.values() if isinstance(entry, str)}
    classes["Chain"] = "evosoma.search.chain:Chain"
    if name not in classes:
        raise AttributeError(f"module 'evosoma.search' has no attribute {name!r}")
    return look_up("search", classes, name)
