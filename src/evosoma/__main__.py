"""`python -m evosoma`."""

from evosoma.cli import main

main()
