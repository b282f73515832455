from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from search import functions

from evosoma.errors import EvosomaError, InputError
from evosoma.search import CMAES, GA, LMMAES, Chain, OpenES, Race, Restarts, SeparableCMAES
from evosoma.search.normal import standard_normal

KINDS = [CMAES, SeparableCMAES, LMMAES, OpenES, GA, Race, Restarts]


def climb(search, generations):
    for _ in range(generations):
        search.tell(-((search.ask() - 1) ** 2).sum(axis=1))
    return search


@pytest.mark.parametrize(("genes", "population"), [(10, 10), (10, 96)])
@pytest.mark.parametrize("name", ["sphere", "ellipsoid", "rosenbrock"])
def test_cmaes_needs_as_many_evaluations_as_pycma(name, genes, population):
    problems = [(functions.problem(name, genes, seed), genes, population, seed, 80_000) for seed in range(5)]
    ours = np.median([functions.ours(CMAES, *problem) for problem in problems])
    assert ours == pytest.approx(np.median([functions.pycma(*problem) for problem in problems]), rel=0.2)


def test_separable_cmaes_is_about_as_good_as_pycmas_on_a_separable_ellipsoid():
    problem = functions.problem("separable", 40, 0), 40, 16, 0
    assert functions.ours(SeparableCMAES, *problem) < 1.3 * functions.pycma(*problem, CMA_diagonal=True)


def test_lmmaes_samples_as_its_papers_loop_does():
    search = climb(LMMAES(np.zeros(100), population=12), 9)
    candidates, steps = search.ask(), search._normal.astype(float)
    for j, path in enumerate(search.paths[:9]):
        c = 1 / (1.5**j * 100)
        steps = (1 - c) * steps + c * np.outer(steps @ path, path)
    np.testing.assert_allclose(candidates, search.mean + search.sigma * steps, atol=1e-5)


def test_lmmaes_learns_the_long_axis_of_a_rotated_cigar():
    assert functions.ours(LMMAES, functions.problem("cigar", 64, 0), 64, 16, 0) < 300_000


def test_openes_takes_adams_steps_along_standardised_ranks():
    search, momentum, power = OpenES(np.zeros(6), population=8), 0.0, 0.0
    for t in range(1, 6):
        mean, sigma, candidates = search.mean, 0.1 * 0.999 ** (t - 1), search.ask()
        np.testing.assert_allclose(candidates[::2] + candidates[1::2], np.tile(2 * mean, (4, 1)), atol=1e-12)
        fitness = np.sin(candidates @ np.arange(6))
        gradient = stats.zscore(stats.rankdata(fitness)) @ (candidates - mean) / (8 * sigma**2)
        momentum, power = 0.99 * momentum + 0.01 * gradient, 0.999 * power + 0.001 * gradient**2
        step = 0.01 * 0.9999 ** (t - 1) * momentum / (1 - 0.99**t) / np.sqrt(power / (1 - 0.999**t))
        search.tell(fitness)
        np.testing.assert_allclose(search.mean, mean + step, atol=1e-6)


def test_paired_openes_ignores_the_luck_that_a_pair_shares():
    plain, lucky = (OpenES(np.zeros(6), population=9, paired=True) for _ in range(2))
    for luck in np.random.default_rng(0).normal(0, 100, (400, 5)):
        lucky.tell(luck[lucky.trials()] - ((lucky.ask() - 1) ** 2).sum(axis=1))
    assert lucky.trials().tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4]
    np.testing.assert_allclose(lucky.mean, climb(plain, 400).mean, atol=1e-4)
    np.testing.assert_allclose(lucky.mean, 1, atol=0.3)


def test_openes_follows_ranks_for_as_long_as_paired_says_and_then_differences_in_score():
    ranked, late = OpenES(np.zeros(6), population=8), OpenES(np.zeros(6), population=8, paired=3)
    for generation in range(4):
        assert late.trials().tolist() == ([0] * 8 if generation < 3 else [0, 0, 1, 1, 2, 2, 3, 3])
        paired = OpenES(np.zeros(6), population=8, paired=True)
        paired.restore(late.state())
        for search in (ranked, late, paired):
            search.tell(np.exp(10 * search.ask()[:, 0]))
        followed, other = (ranked, paired) if generation < 3 else (paired, ranked)
        assert np.array_equal(late.mean, followed.mean) and not np.array_equal(late.mean, other.mean)


@pytest.mark.parametrize(("exponent", "weights"), [(1.0, [16, -4, 1]), (0.5, [4, -2, 1])])
def test_a_pair_weighs_its_difference_to_the_exponent(exponent, weights):
    search = OpenES(np.zeros(50), population=6, paired=True, exponent=exponent)
    steps = search.ask()[::2]
    search.tell([21, 5, -3, 1, 8, 7])
    np.testing.assert_array_equal(np.sign(search.mean), np.sign(weights @ steps))


@pytest.mark.parametrize("paired", [0, -1, 1.5, "yes"])
def test_paired_is_a_truth_or_a_count(paired):
    with pytest.raises(InputError, match="true, false, or a whole number"):
        OpenES(np.zeros(6), paired=paired)


def test_ga_keeps_the_best_51_on_their_stored_scores_less_the_penalty():
    search = GA(np.zeros(30))
    first = search.ask()
    assert first.shape == (512, 30) and first.std() == pytest.approx(1, rel=0.02)
    search.tell(np.zeros(512))
    search.ask()
    search.tell(np.full(512, -1.0))
    np.testing.assert_array_equal(search.elites, first[np.argsort((first**2).mean(axis=1))[:51]])
    np.testing.assert_allclose(search.scores, -0.01 * (search.elites**2).mean(axis=1))


def test_race_gives_the_whole_population_to_the_start_that_does_best():
    search = Race(np.zeros(4), population=25, starts=3, cuts=[2, 3])
    for bonus, racing in [([0, 5, 1], [1, 1, 1]), ([0, 5, 1], [0, 1, 1]), ([0, 0, 0], [0, 1, 0])]:
        search.tell(search.ask()[:, 0] + np.repeat(bonus, [9, 8, 8]))
        assert search.racing.tolist() == racing
    np.testing.assert_allclose(search.ask().mean(axis=0), search.runners[1].mean, atol=1e-9)
    assert len({runner.mean.tobytes() for runner in search.runners}) == 3


def test_a_chain_starts_each_stage_at_the_last_ones_solution():
    chain = climb(Chain(np.zeros(5), [(partial(GA, population=20), 3)], partial(CMAES, population=8)), 3)
    best = chain.mean
    assert chain.ask().shape == (8, 5)
    assert isinstance(chain.current, CMAES) and (chain.mean == best).all() and best.any()


@pytest.mark.parametrize("kind", KINDS)
def test_search_climbs_and_a_restored_one_goes_on_identically(kind):
    make = partial(kind, np.zeros(12), sigma=0.2, population=24, seed=0)
    original, restored = climb(make(), 17), make()
    restored.restore({name: array.copy("K") for name, array in original.state().items()})
    np.testing.assert_array_equal(climb(original, 250).mean, climb(restored, 250).mean)
    assert ((original.mean - 1) ** 2).sum() < 1


@pytest.mark.parametrize("kind", KINDS)
def test_nan_ranks_last_and_a_generation_of_nothing_else_changes_nothing(kind):
    with_nan, with_worst = (kind(np.zeros(5), population=8) for _ in range(2))
    with_nan.ask(), with_worst.ask()
    with pytest.raises(EvosomaError, match="every fitness of generation 1 is NaN"):
        with_nan.tell(np.full(8, np.nan))
    with_nan.tell([np.nan, *range(7)])
    with_worst.tell([-1, *range(7)])
    np.testing.assert_array_equal(with_nan.ask(), with_worst.ask())


@settings(max_examples=60)
@given(
    st.sampled_from([*KINDS, partial(Race, paired=True)]),
    st.integers(1, 9),
    st.lists(st.floats(), min_size=2, max_size=40),
)
def test_candidates_stay_finite_whatever_the_fitness(kind, genes, fitness):
    search = kind(np.zeros(genes), population=len(fitness) + 1)
    for generation in range(20):
        assert np.isfinite(search.ask()).all()
        search.tell(np.roll([0.0, *fitness], generation))


def test_a_search_too_large_for_memory_is_refused_with_an_alternative():
    with pytest.raises(InputError, match=r"needs about 149\.\d GB.*lm-maes"):
        CMAES(np.zeros(100_000))


def test_samples_are_standard_normal_and_independent():
    samples = standard_normal(np.random.default_rng(0), 10_000, 32)
    assert stats.kstest(samples.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(samples.T) - np.eye(32)).max() < 0.05
