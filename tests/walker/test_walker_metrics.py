import gymnasium
import numpy as np

import evosoma
from evosoma.common.seeds import Purpose, episode_seeds

LEFT_FLAG, RIGHT_FLAG = 8, 13


def test_gait_metrics_follow_from_an_episodes_observations_actions_and_rewards():
    agent, episodes, steps = evosoma.load("pretrained:walker"), 70, 120  # The last episodes reuse a slot.
    found = evosoma.evaluate(agent, episodes=episodes, twin=True, settings={"task.steps": steps}, workers=1)
    env = gymnasium.make("evosoma/Walker-v0", steps=steps)
    for episode, seed in list(enumerate(episode_seeds(0, Purpose.TEST, episodes).tolist()))[::23]:
        agent.reset()
        observations, actions = [env.reset(seed=seed)[0]], []
        for _ in range(steps):
            actions.append(agent.act(observations[-1]))
            observations.append(env.step(actions[-1])[0])
        tilt, effort = np.abs(observations)[:, 0], np.minimum(np.abs(actions), 1)
        distance = (found.returns[episode] + 5 * (tilt[-1] - tilt[0]) + 0.028 * effort.sum()) * 30 / 130
        left, right = np.mean(observations[1:], axis=0)[[LEFT_FLAG, RIGHT_FLAG]]
        ours = [found.metrics[name][episode] for name in ("left_contact", "right_contact", "distance", "effort")]
        assert min(ours) > 0
        np.testing.assert_allclose(ours, [left, right, distance, effort.mean()], rtol=1e-4)
