import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evosoma.tasks.seeding import generators


@given(st.lists(st.integers(0, 2**63 - 1), max_size=5))
def test_generators_equal_numpys(seeds):
    for ours, seed in zip(generators(np.array(seeds, np.int64)), seeds, strict=True):
        theirs = np.random.default_rng(seed)
        assert ours.bit_generator.state == theirs.bit_generator.state
        assert [ours.spawn(1)[0].random() for _ in range(2)] == [theirs.spawn(1)[0].random() for _ in range(2)]
