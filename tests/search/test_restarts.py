import numpy as np

from evosoma.search import Restarts


def test_stalls_double_the_episodes_and_then_start_wider_until_it_ends():
    search, seen = Restarts(np.zeros(4), population=16, window=5, stalls=2, starts=2, rate=0.2), []
    while not search.has_ended():
        candidates = search.ask()
        seen.append((search.started, search.repeats(), search.generation - search.began, candidates.std(axis=0).mean()))
        search.tell(-np.abs(candidates - 1).sum(axis=1))
    assert list(dict.fromkeys(each[:2] for each in seen)) == [(1, 1), (1, 2), (2, 1), (2, 2)]
    first, second = (width for _, _, age, width in seen if age == 0)
    assert 1.4 < second / first < 2.8


def test_it_widens_until_it_finds_a_sparse_reward():
    search = Restarts(np.zeros(4), population=16)
    for _ in range(100):
        search.tell((search.ask()[:, 0] > 0.8).astype(float))
    assert search.mean[0] > 0.3
