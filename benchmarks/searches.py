"""A CMA-ES generation of 128 candidates, beside the fastest peer: python benchmarks/searches.py [GENES...]"""

import sys
import time

import numpy as np
from harness import hardware, peak_memory, run_peer

from evosoma.search import CMAES

PEER = "modcma-maes"  # the fastest of cma_libraries.py at both sizes


def milliseconds(genes: int) -> float:
    """The mean over one whole cycle, so that its factorisation counts in full."""
    search = CMAES(np.ones(genes), sigma=0.5, population=128)

    def generations(count: int) -> None:
        for _ in range(count):
            candidates = search.ask()
            search.tell(-np.einsum("ij,ij->i", candidates, candidates))

    generations(2)
    count, began = search.gap * -(-100 // search.gap), time.process_time()
    generations(count)
    return 1e3 * (time.process_time() - began) / count


def main() -> None:
    print(hardware())
    for genes in map(int, sys.argv[1:] or (1188, 5058)):
        theirs = float(
            run_peer("cma_libraries.py", PEER, genes, 2, 20 if genes < 2000 else 5).splitlines()[-1].split()[0]
        )
        ours, memory = milliseconds(genes), peak_memory() / 1e6
        print(f"{genes:,} genes: {PEER} {theirs:.0f} ms; evosoma {ours:.1f} ms ({theirs / ours:.1f}x), {memory:.0f} MB")


if __name__ == "__main__":
    main()
