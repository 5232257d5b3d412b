"""Other people's text, such as a player's name, made safe to show."""

import re

# Control codes and line breaks; the marks that set or reverse the direction of text; a stray byte order mark.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f\ufeff]"
)


def printable(text: object) -> str:
    """`text` without anything that a terminal would obey."""
    plain = str(text)
    return plain if plain.isprintable() else _UNPRINTABLE.sub("", plain)


def spreadsheet_text(text: str) -> str:
    """`text` for a CSV cell: printable, and such that no spreadsheet runs it as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
