"""Wirings that do not evolve: which sources project to which targets, and which projections mirror each other."""

import numpy as np

DEGREE = 6  # projections into and out of each assembly of a random wiring
PERIPHERAL = 2  # of those, the ones from sensors, and the ones to motors


def all_to_all(sources: int, targets: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(np.arange(sources), targets, indexing="ij"), -1).reshape(-1, 2)


def complete(sensors: int, internal: int, motors: np.ndarray) -> np.ndarray:
    """(source, target) pairs from every source to every assembly and to each of the `motors`."""
    return all_to_all(sensors + internal, np.r_[:internal, motors])


def random(
    rng: np.random.Generator, sensors: int, internal: int, motors: np.ndarray, twins: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Every assembly has DEGREE projections in and as many out. They are drawn for one of each pair, and mirrored."""
    left = np.arange(0, internal, 2)

    def evenly(choices: np.ndarray) -> np.ndarray:
        return rng.permutation(np.resize(rng.permutation(choices), len(left)))

    pairs = [
        (sensors + left, rng.permutation(left) ^ rng.integers(2, size=len(left))) for _ in range(DEGREE - PERIPHERAL)
    ]
    for _ in range(PERIPHERAL):
        pairs += [(evenly(np.arange(sensors)), left), (sensors + left, evenly(motors))]
    sources, targets = np.concatenate(pairs, axis=1)
    return np.c_[np.r_[sources, twins[0][sources]], np.r_[targets, twins[1][targets]]]


def twins_of(names: list[str], paired: int) -> np.ndarray:
    """For each name, the index of its mirror image: left for right, and the first `paired` assemblies in pairs."""
    places = {name: index for index, name in enumerate(names)}

    def twin(name: str) -> str:
        stem, _, end = name.rpartition("_")
        if stem == "assembly":
            return f"{stem}_{int(end) ^ (int(end) < paired)}"
        return f"{stem}_{ {'left': 'right', 'right': 'left'}.get(end, end) }"

    return np.array([places.get(twin(name), index) for index, name in enumerate(names)])


def mirrored(pairs: np.ndarray, twins: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """For each projection, the index of its mirror image. Repeated projections are matched in order."""
    images = np.c_[twins[0][pairs[:, 0]], twins[1][pairs[:, 1]]]
    mirror = np.empty(len(pairs), np.int64)
    mirror[np.lexsort(images.T)] = np.lexsort(pairs.T)
    return mirror
