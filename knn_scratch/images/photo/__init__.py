"""Make a photo, a scan or a drawing look like the images of a data set."""

from knn_scratch.images.photo.conventions import MNIST, Conventions
from knn_scratch.images.photo.opening import open_picture
from knn_scratch.images.photo.writing import UnreadableError, find_writing, is_writing

__all__ = ["MNIST", "Conventions", "UnreadableError", "find_writing", "is_writing", "open_picture"]
