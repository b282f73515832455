"""Where a brain meets a task: players, and the threads, processes or cluster that run them."""

PLAYERS = {
    "lanes": "evosoma.rollout.lanes:LanePlayer",
    "life": "evosoma.rollout.life:LifePlayer",
    "gymnasium": "evosoma.rollout.bridge:GymnasiumPlayer",
}
