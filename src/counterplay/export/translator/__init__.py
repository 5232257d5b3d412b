"""Kernels, translated from Python to readable C.

A kernel is an annotated function in the small part of Python that `docs/architecture.md` lists. Anything
else is refused, by file and line.
"""

from counterplay.export.translator.program import Program, TranslationError

__all__ = ["Program", "TranslationError"]
