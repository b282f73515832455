"""The operations that a step of a brain is a list of. Each file holds a few, with their machine code."""
