"""Kernels, translated from Python to readable C and Java.

A kernel is an annotated function in the small part of Python that `docs/architecture.md` lists. Anything
else is refused, by file and line. `expressions` and `statements` read it, and `c` and `java` spell it.
"""

from counterplay.export.translator.c import Program, ValueProgram
from counterplay.export.translator.expressions import TranslationError
from counterplay.export.translator.java import JavaProgram

__all__ = ["JavaProgram", "Program", "TranslationError", "ValueProgram"]
