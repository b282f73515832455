import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from evosoma import InputError

STAY, TURN_LEFT, ADVANCE = ({"body": body, "head": 0} for body in (0, 1, 3))
WALL, PREY, PREDATOR, NEUTRAL = 1, 2, 3, 4
FORWARD = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
COLUMNS = ("sight_far_left", "sight_left", "sight_centre", "sight_right", "sight_far_right")


def make(**settings):
    return gymnasium.make(
        "evosoma/Zoo-v0", **{"hearing_range": 2, "wide_ears": False, "own_hum": False} | settings
    ).unwrapped


def firing(latencies):
    return frozenset(np.flatnonzero(latencies >= 0).tolist())


def thing(scene, ahead, right, direction):
    x, y = (scene.x, scene.y) + ahead * FORWARD[direction] + right * FORWARD[(direction + 1) % 4]
    rows, columns = scene.things.shape
    return scene.things[y, x] if 0 <= x < columns and 0 <= y < rows else 0


def random_walk(env, seed, moves=400):
    """Yields the scene before each move, the action, and the observation and scene after it."""
    rng = np.random.default_rng(seed)
    env.reset(seed=seed)
    for _ in range(moves):
        before, action = env.scene(), {"body": min(rng.integers(8), 3), "head": rng.integers(4)}
        yield before, action, env.step(action)[0], env.scene()


def test_gymnasium_accepts_the_environment():
    check_env(make(), skip_render_check=True)


def test_moves_points_and_feelings_follow_the_rules():
    met = set()
    for before, action, observation, after in random_walk(make(start_points=10**5, stumble=0.0), 1):
        ahead = thing(before, 1, 0, before.heading) if action["body"] == 3 else None
        moved = ahead in (0, PREY, NEUTRAL)
        assert (after.x, after.y) == tuple((before.x, before.y) + moved * FORWARD[before.heading])
        assert after.heading == (before.heading + [0, -1, 1, 0][action["body"]]) % 4
        neck = (before.gaze - before.heading + 1) % 4 - 1
        assert after.gaze == (after.heading + [neck, max(neck - 1, -1), min(neck + 1, 1), 0][action["head"]]) % 4
        gained = 10 * before.gums[after.y, after.x] + 200 * (ahead == PREY)
        assert after.points == before.points + gained - 5 - 150 * (ahead == PREDATOR)
        assert (observation["pain"] == (12 if ahead in (WALL, PREDATOR) else -1)).all()
        assert np.count_nonzero(observation["reward"] == 12) == {0: 0, 10: 3, 200: 50, 210: 50}[gained]
        assert np.bincount(after.things.ravel())[WALL:].tolist() == [120, 35, 35, 10]
        met.add(ahead)
    assert met == {None, 0, WALL, PREY, PREDATOR, NEUTRAL}


def looks_and_calls(seed, **settings):
    """The patterns seen and heard over a walk, by what the map says caused them."""
    looks, calls = {}, {}
    for _, _, observation, scene in random_walk(make(start_points=10**5, blur=0.0, **settings), seed):
        for right, column in enumerate(COLUMNS, -2):
            row = [PREY * (scene.gained >= 200 and right == 0)] + [
                thing(scene, d, right, scene.gaze) for d in (1, 2, 3, 4)
            ]
            looks.setdefault(next(filter(None, row), 0), set()).add(firing(observation[column]))
        for side, ear in ((-1, "ear_left"), (1, "ear_right")):
            cells = [(1, 0), (0, 1), (-1, 0), (2, 0), (1, 1), (0, 2), (-1, 1), (-2, 0)]
            near = [PREY * (scene.gained >= 200)] + [thing(scene, far, side * out, scene.gaze) for far, out in cells]
            assert (observation[ear][:25] == 25).all()
            calls.setdefault(next((t for t in near if t >= PREY), 0), set()).add(tuple(observation[ear][25:]))
    return looks, calls


def test_each_species_has_one_look_and_one_call_of_its_own():
    looks, calls = looks_and_calls(2)
    calls = {kind: {firing(np.array(call)) for call in heard} for kind, heard in calls.items()}
    for patterns, species in ((looks, 4), (calls, 3)):
        assert patterns.pop(0) == {frozenset()}
        assert [[len(pattern) for pattern in seen] for seen in patterns.values()] == [[13]] * species
        assert len(frozenset.union(*set.union(*patterns.values()))) == 13 * species


def test_looks_and_sounds_are_fresh_each_life_unless_fixed():
    for settings, same in (({"looks": "fixed"}, [True, False]), ({"sounds": "fixed"}, [False, True])):
        first, second = (looks_and_calls(seed, **settings) for seed in (2, 3))
        assert [a[PREY] == b[PREY] for a, b in zip(first, second)] == same


def test_distance_drops_five_percent_of_the_pixels_a_cell():
    env = make()
    seen = [len(firing(env.reset(seed=seed, options={"arena": "prey"})[0]["sight_centre"])) for seed in range(300)]
    assert np.mean(seen) / 13 == pytest.approx(0.85, abs=0.02)
    scene = env.scene()
    assert scene.visible.sum() == 4 * 4 + 3
    assert scene.visible[scene.things == PREY].all()


def test_wandering_animals_step_to_free_neighbouring_cells():
    env = make(prey=0, predators=1, neutrals=0, wander=0.2, move_cost=0, moves=1000)
    env.reset(seed=0)
    places = []
    for _ in range(1000):
        env.step(STAY)
        (place,) = np.argwhere(env.scene().things == PREDATOR)
        places.append(place)
    steps = np.abs(np.diff(places, axis=0)).sum(axis=1)
    assert steps.max() == 1
    assert steps.mean() == pytest.approx(0.19, abs=0.04)


@pytest.mark.parametrize(("moves", "ending"), [(500, (200, True, False)), (100, (100, False, True))])
def test_standing_still_scores_the_sum_of_a_falling_life_level(moves, ending):
    env = make(moves=moves)
    env.reset(seed=0)
    results = [env.step(STAY)[1:4] for _ in range(ending[0])]
    assert results[-1][1:] == ending[1:]
    assert sum(result[0] for result in results) == pytest.approx(sum(range(995, 995 - 5 * ending[0], -5)) / moves)
    with pytest.raises(InputError, match="reset"):
        env.step(STAY)


@pytest.mark.parametrize(
    ("start", "actions", "prey", "predator"),
    [
        ("facing", [ADVANCE] * 3, 1, 0),
        ("facing", [TURN_LEFT] + [ADVANCE] * 4, 0, 1),
        ("facing", [STAY] * 20, 0, 0),
        ("aside", [ADVANCE] * 5, 0, 1),
        ("aside", [ADVANCE] * 3 + [TURN_LEFT, ADVANCE], 1, 0),
    ],
)
def test_a_trial_is_passed_by_eating_the_prey_or_leaving_the_predator(start, actions, prey, predator):
    env = make(arena_start=start)
    for animal, success in (("prey", prey), ("predator", predator)):
        env.reset(seed=0, options={"arena": animal})
        results = [env.step(action) for action in actions]
        assert [result[2] for result in results] == [False] * (len(actions) - 1) + [True]
        assert results[-1][1] == success
        assert not any(firing(result[0][sense]) for result in results for sense in ("pain", "reward"))


def test_a_full_zoo_works_and_one_more_animal_is_refused_by_name():
    crowd = {"width": 5, "height": 4, "predators": 0, "neutrals": 1, "start_points": 10**5}
    assert any(after.gained >= 200 for *_, after in random_walk(make(prey=4, **crowd), 0, 100))
    with pytest.raises(InputError, match=r"6 animals \(prey \+ predators \+ neutrals\).* 6 cells"):
        make(prey=5, **crowd)


def test_bad_settings_options_and_actions_are_refused_by_name():
    with pytest.raises(InputError, match="less than move_ms"):
        make(move_ms=20)
    env = make()
    with pytest.raises(InputError, match='did you mean "arena"'):
        env.reset(options={"areena": "prey"})
    with pytest.raises(InputError, match="'prey' or 'predator'"):
        env.reset(options={"arena": "wall"})
    env.reset(seed=0)
    with pytest.raises(InputError, match="none of its choices"):
        env.step({"body": 4, "head": 0})


def test_by_default_the_hum_is_a_sense_and_both_ears_hear_the_front_quarter_within_three_steps():
    env, heard = gymnasium.make("evosoma/Zoo-v0").unwrapped, {}
    for trial in range(300):
        observation, _ = env.reset(seed=0, options={"arena": "prey_anywhere", "trial": trial})
        assert (observation["hum"] == 25).all()
        (place,) = [(a, r) for a in range(-3, 4) for r in range(-3, 4) if thing(env.scene(), a, r, env.scene().gaze)]
        heard[place] = tuple(bool(firing(observation[ear])) for ear in ("ear_left", "ear_right"))
    assert len(heard) == 8 + 12 and {abs(ahead) + abs(right) for ahead, right in heard} == {2, 3}
    assert heard == {(a, r): (r <= 0 or r <= a, r > 0 or -r <= a) for a, r in heard}


def test_each_listed_species_has_its_number_worth_and_look():
    species = [{"count": 60, "points": points, "pixels": 4 + i} for i, points in enumerate((50, -20, 300, 0, -400))]
    outcomes = set()
    for before, action, _, after in random_walk(
        make(species=species, start_points=10**6, gum_points=0, move_cost=0), 0
    ):
        outcomes.add((thing(before, 1, 0, before.heading) * (action["body"] == 3), after.points - before.points))
        assert np.bincount(after.things.ravel())[PREY:].tolist() == [120, 120, 60]
    assert outcomes - {(WALL, 0)} == {(0, 0), (PREY, 50), (PREY, 300), (PREDATOR, -20), (PREDATOR, -400), (NEUTRAL, 0)}
    env = make(species=species, blur=0.0)
    sizes = [
        len(firing(env.reset(options={"arena": "predator", "trial": trial})[0]["sight_centre"])) for trial in range(3)
    ]
    assert sizes == [5, 8, 5]
    with pytest.raises(InputError, match="species replaces prey"):
        make(species=species, prey=3)


def test_at_a_reversal_prey_and_predators_swap_looks_and_calls():
    env = make(reverse_at=3, blur=0.0, hearing_range=3)

    def appearances():
        seen = [env.reset(options={"arena": animal})[0] for animal in ("prey", "predator")]
        return [(firing(each["sight_centre"]), firing(each["ear_left"])) for each in seen]

    found = []
    for moves in (2, 3):
        env.reset(seed=0)
        for _ in range(moves):
            env.step(STAY)
        found.append(appearances())
    assert found[0] == found[1][::-1] != found[1]
    (looks, _), (swapped, _) = looks_and_calls(2), looks_and_calls(2, reverse_at=1)
    assert (looks[PREY], looks[PREDATOR], looks[WALL]) == (swapped[PREDATOR], swapped[PREY], swapped[WALL])
