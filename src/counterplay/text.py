"""Text for people: read from bytes, made safe to show, and numbers as they are shown."""

import locale
import re
import warnings
from functools import lru_cache

from counterplay.errors import CounterplayWarning, InputError

# What Windows saves in Russia, Korea, China, Japan and Taiwan.
_ENCODINGS = ["cp1251", "cp949", "gb18030", "cp932", "big5"]
# What it saves in Central Europe, Turkey and the Baltic. A few names cannot tell these from Western Europe's
# cp1252, so the one that this computer itself writes takes its place.
_OTHER_LATIN = ("cp1250", "cp1254", "cp1257")

# Control codes and line breaks; the marks that set or reverse the direction of text; a stray byte order mark.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f\ufeff]"
)


def decoded(data: bytes, file: object) -> str:
    """The text of a file, with every line ending in `\\n`. A doubtful encoding gets a warning."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:  # Asked first, the detector takes some valid UTF-8 for a code page.
        from charset_normalizer import from_bytes  # Slow to import, and few files need it.

        latin = locale.getencoding() if locale.getencoding() in _OTHER_LATIN else "cp1252"
        matches = from_bytes(data, cp_isolation=["utf_16", latin, *_ENCODINGS], threshold=1)
        line = data.count(b"\n", 0, error.start) + 1
        if (best := matches.best()) is None:
            raise InputError(f"line {line}: is in no known encoding: save the file as UTF-8") from None
        text = str(best)
        if len(matches) > 1:
            sample = "".join(text.split("\n", line)[line - 1 : line]).strip()
            guess = f"{file}: read as {best.encoding}, so line {line} is {sample!r:.80}"
            warnings.warn(f"{guess}. If that is wrong, save it as UTF-8", CounterplayWarning, stacklevel=2)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: object) -> str:
    """`text` without anything that a terminal would obey."""
    plain = str(text)
    return plain if plain.isprintable() else _UNPRINTABLE.sub("", plain)


@lru_cache(maxsize=4096)  # Most cells of a table repeat a few words.
def spreadsheet_text(text: str) -> str:
    """`text` for a CSV cell: printable, and such that no spreadsheet runs it as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def percent(probability: float) -> str:
    """Only certainty reads as 0% or 100%."""
    return "<1%" if 0 < probability < 0.005 else ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"
