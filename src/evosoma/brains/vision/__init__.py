"""The frozen convolutional front end, which turns a picture into a network's inputs."""

from evosoma.brains.vision.front_end import FrontEnd, is_picture

__all__ = ["FrontEnd", "is_picture"]
