"""The one loop that steps episodes, and the two interfaces through which it reaches any task and any brain."""
