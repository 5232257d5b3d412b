"""C source from a template, with Python values written as C literals."""

import math
import textwrap

import jinja2
import numpy as np
import numpy.typing as npt

_PLAIN_BYTES = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\?*')  # "??/" is a trigraph, "*/" ends a comment.
_LONG = 10_000


def render(template: str, **values: object) -> str:
    """Fill a file of `export/templates`. Its filters are `literal` for one value and `array` for many."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("counterplay.export"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(literal=literal, array=array)
    return templates.get_template(template).render(**values)


def literal(value: object) -> str:
    """A string or number in ASCII C that reads back as the same value. A `float32` stays a `float`.

    Infinities and NaN are written as the macros of <math.h>.
    """
    if isinstance(value, str):
        # Octal, since a hexadecimal escape would swallow the digits after it.
        return '"' + "".join(chr(b) if b in _PLAIN_BYTES else f"\\{b:03o}" for b in value.encode()) + '"'
    if isinstance(value, int | np.integer | np.bool_):
        return str(int(value))
    if not isinstance(value, float | np.floating):
        raise TypeError(f"{value!r} has no C literal")
    if math.isnan(value):
        return "NAN"
    if math.isinf(value):
        return "INFINITY" if value > 0 else "-INFINITY"
    return f"{value!s}f" if isinstance(value, np.float32) else repr(float(value))


def array(values: npt.ArrayLike) -> str:
    """The initialiser of an array, with one pair of braces for each dimension."""
    table = np.asarray(values)
    if table.ndim > 1:
        body = ",\n".join(map(array, table))
    elif table.size > _LONG and table.dtype.kind == "i":
        # These are most of a header, so they go without spaces.
        numbers = [*map(str, table.tolist())]
        body = ",\n".join(",".join(numbers[start : start + 200]) for start in range(0, len(numbers), 200))
    else:
        # Only the spaces between values may become line breaks, and not those inside a string.
        words = ", ".join(literal(value).replace(" ", "\0") for value in table)
        body = textwrap.fill(words, 100, break_long_words=False, break_on_hyphens=False).replace("\0", " ")
    return "{\n" + textwrap.indent(body, "    ") + "\n}" if "\n" in body else "{" + body + "}"
