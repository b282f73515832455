"""Where a brain meets a task, and the threads, processes or cluster that play their episodes."""
