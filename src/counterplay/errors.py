"""The errors that counterplay raises, and the wording that they share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class CounterplayError(Exception):
    """The root of every error that counterplay raises on purpose."""


class InputError(CounterplayError):
    """A file, or other data, cannot be used. The command's exit status is 1."""


class UsageError(CounterplayError, ValueError):
    """The call itself is wrong: an unknown name, a time without a unit. The exit status is 2."""


class MissingExtraError(CounterplayError, ModuleNotFoundError):
    """An optional library is not installed. The exit status is 1."""


class CounterplayWarning(UserWarning):
    """An input was used, but not all of it."""


def did_you_mean(word: str, known: Iterable[str], *, always: bool = False) -> str:
    """A sentence, with a leading space, that offers the known names nearest to `word`.

    If none is near, it is empty; or with `always`, it offers those nearest to any of its words.
    """
    by_folded = {name.casefold(): name for name in known}
    found = get_close_matches(word.casefold(), by_folded)
    if always and not found:
        found = [name for part in word.casefold().split() for name in get_close_matches(part, by_folded, 1)]
        found = found[:3] or get_close_matches(word.casefold(), by_folded, cutoff=0)
    near = [repr(by_folded[name]) for name in dict.fromkeys(found)]
    return f" Did you mean {' or '.join(near)}?" if near else ""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional library into a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which comes with the extra '{extra}': "
            f'run pip install ".[{extra}]" in the counterplay folder',
            name=error.name,
        ) from error
