"""Lines of C and Java, broken where a person would break them."""

import re
import textwrap
from itertools import accumulate

WIDTH = 102
"""It leaves room for Java's two levels of classes."""

_BREAKS = [
    r", ",
    r"; ",
    r" (?=[?:] )",
    r" = ",
    r" (?=\|\| )",
    r" (?=&& )",
    r" (?=[-+<>] )",
    r" (?=[*/] )",
    r"\(",
]
"""After these, the best first."""


def comment(text: str, margin: str = "", beside: str = "") -> list[str]:
    """On lines of its own, or after the line `beside` if it fits there."""
    if beside and len(line := f"{beside} /* {text} */") <= WIDTH:
        return [line]
    margin = margin or _margin(beside)
    lines = textwrap.wrap(
        f"/* {text}\0*/",
        WIDTH,
        initial_indent=margin,
        subsequent_indent=f"{margin} * ",
        break_on_hyphens=False,
    )
    return [*(line.replace("\0", " ") for line in lines), *filter(None, [beside])]


def wrapped(line: str) -> list[str]:
    margin = _margin(line)
    if line.startswith("/*", len(margin)):
        return comment(line.strip()[3:-3], margin)
    lines, depths = [], [*accumulate((letter in "([") - (letter in ")]") for letter in line)]
    while len(line) > WIDTH:
        # Outside as many brackets as can be, but never so early that the rest is no shorter.
        places = [
            (depths[found.end() - 1 - len(line)], rank, -found.end())
            for rank, pattern in enumerate(_BREAKS)
            for found in re.compile(pattern).finditer(line, max(len(margin) + 12, WIDTH // 3))
            if found.end() <= WIDTH
        ]
        if not places:
            break
        end = -min(places)[2]
        lines.append(line[:end].rstrip())
        line = f"{margin}        {line[end:]}" if line.endswith("{") else f"{margin}    {line[end:]}"
    return [*lines, line]


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
