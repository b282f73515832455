"""What a user should know, but what stops nothing."""

import sys


def notice(text: str) -> None:
    print(f"note: {text}", file=sys.stderr, flush=True)
