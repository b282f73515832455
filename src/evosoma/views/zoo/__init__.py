"""The video and the figures of the zoo."""
