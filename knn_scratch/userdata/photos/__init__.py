"""Find the handwritten characters in a photo, a scan or a drawing.

The steps, in order: `opening` reads the file, `ink` tells ink from paper, `ruling` erases ruled
lines, `marks` drops shadows, `layout` arranges the marks as lines of characters, and `characters`
cuts those out. Importing this package imports Pillow and scipy.
"""

from knn_scratch.userdata.photos.characters import (
    Character,
    UnreadableError,
    find_characters,
    is_writing,
)
from knn_scratch.userdata.photos.opening import open_picture

__all__ = ["Character", "UnreadableError", "find_characters", "is_writing", "open_picture"]
