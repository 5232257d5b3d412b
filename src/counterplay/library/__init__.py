"""The replay library on disk."""

from counterplay.library.folder import is_library
from counterplay.library.library import Library

__all__ = ["Library", "is_library"]
