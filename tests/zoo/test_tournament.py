import numpy as np
import pytest

from evosoma import InputError
from evosoma.search import TournamentGA


def second_generation(**settings):
    """The first generation, best first, and the second, both as (individual, gene, number)."""
    search = TournamentGA(np.zeros(60), seed=1, **settings)
    first = search.ask()
    search.tell(-np.arange(len(first)))
    return first.reshape(-1, 20, 3), search.ask().reshape(-1, 20, 3)


def origins(parents, children):
    """For each gene of each child, the parent that it came from whole, or -1."""
    same = (children[:, None] == parents[None]).all(axis=3)
    return np.where(same.any(axis=1), same.argmax(axis=1), -1)


def test_the_elite_lives_on_and_each_child_has_one_crossover_and_one_mutation():
    parents, children = second_generation(population=100, elite=0.1, mutations=1)
    np.testing.assert_array_equal(children[:10], parents[:10])
    sources = origins(parents, children[10:])
    assert ((sources == -1).sum(axis=1) == 1).all()
    cuts = [np.count_nonzero(np.diff(row[row >= 0])) for row in sources]
    assert max(cuts) == 1
    assert np.mean(cuts) > 0.8


def test_parents_are_the_best_of_a_tournament():
    parents, children = second_generation(population=1000, elite=0.0, mutations=0, crossover=0.0, tournament=4)
    sources = origins(parents, children)
    assert (sources == sources[:, :1]).all()
    played = np.random.default_rng(0).integers(1000, size=(100_000, 4)).min(axis=1)
    quantiles = [0.1, 0.5, 0.9]
    np.testing.assert_allclose(np.quantile(sources[:, 0], quantiles), np.quantile(played, quantiles), rtol=0.15)


def test_it_climbs_and_a_restored_search_goes_on_alike():
    def advance(search, generations):
        for _ in range(generations):
            search.tell(-np.square(search.ask() - 0.5).sum(axis=1))

    search, restored = (TournamentGA(np.zeros(12), seed=0, gene_size=1, population=50) for _ in range(2))
    advance(search, 20)
    restored.restore(search.state())
    advance(search, 180)
    advance(restored, 180)
    np.testing.assert_array_equal(search.finalists(), restored.finalists())
    np.testing.assert_allclose(search.finalists()[0], 0.5, atol=0.05)


def test_a_genome_grows_on_schedule():
    search = TournamentGA(np.zeros(30), population=7, first_genes=3, growth_start=2, growth=3)
    lengths = []
    for _ in range(7):
        (length,) = set(search.ask().reshape(7, 10, 3)[:-1].any(axis=2).sum(axis=1))
        lengths.append(length)
        search.tell(-np.arange(7))
    assert lengths == [3, 3, 3, 6, 9, 10, 10]


def test_a_start_that_is_the_best_survives():
    start = np.linspace(0, 0.9, 30)
    search = TournamentGA(start, population=10)
    for _ in range(3):
        search.tell(-np.abs(search.ask() - start).sum(axis=1))
    np.testing.assert_array_equal(search.finalists()[0], start)


def test_a_genome_of_broken_genes_is_refused():
    with pytest.raises(InputError, match="gene_size"):
        TournamentGA(np.zeros(10))
