"""`.rcl`: the commands that the server received. They serve for scoring, never for learning."""

import math
import re
import warnings
from itertools import chain
from typing import NamedTuple

from counterplay.errors import CounterplayWarning, InputError
from counterplay.files import StrPath
from counterplay.soccer.logs.unpacking import opened_log

COMMAND_LOG = re.compile(rb"\s*\d+(,\d+)?\s+(Recv |\()")

# A team's name may hold underscores and digits: only the last number is the shirt.
_LINE = re.compile(
    rb"(?<![^\r\n])(\d{1,9})(?:,(\d{1,9}))?[ \t]+Recv (\S{1,64})_(\d\d?): ([^\r\n]{0,8192}+)[\r\n]"
)
# Said text is matched first, so that nothing inside it passes for a command.
_BODY_COMMAND = re.compile(r'"[^"]*"|\((dash|kick|turn|tackle|catch|move)\s((?:[^()]|\([^()]*\)){1,200})\)')
_LEG = re.compile(r"\(([lr])\w* ([^()]*)\)")


class SentCommand(NamedTuple):
    """The first body command that a player sent in a cycle, before any clamping. It may not have run."""

    cycle: int
    stoppage: int
    """Counts the steps while the clock stands still."""
    team: str
    unum: int
    name: str
    arguments: tuple[float, ...]
    legs: dict[str, tuple[float, float]]
    """In place of the arguments of a dash by leg: the power and direction of "l", of "r", or of both."""


def read_commands(path: StrPath) -> list[SentCommand]:
    """Every player's body commands in an `.rcl` file, gzipped or not, in the log's order."""
    commands: dict[tuple[int, int, str, int], SentCommand] = {}
    with opened_log(path) as log:
        if not COMMAND_LOG.match(log.start):
            raise InputError(f"is not a command log (.rcl){log.quoted_start()}")
        for line in chain.from_iterable(_LINE.finditer(block) for _, block in log.line_blocks()):
            sender = int(line[1]), int(line[2] or 0), line[3].decode(errors="replace"), int(line[4])
            sent = () if sender in commands else _BODY_COMMAND.finditer(line[5].decode(errors="replace"))
            if found := next((found for found in sent if found[1]), None):
                legs = {leg: _pair(text) for leg, text in _LEG.findall(found[2])}
                commands[sender] = SentCommand(*sender, found[1], _arguments(found[2]), legs)
    if log.is_broken or not log.tail.endswith((b"\n", b"\r")):
        warnings.warn(f"{path}: is cut off; using its whole lines", CounterplayWarning, stacklevel=2)
    return list(commands.values())


def _pair(text: str) -> tuple[float, float]:
    power, direction, *_ = (*_arguments(text), 0.0, 0.0)
    return power, direction


def _arguments(text: str) -> tuple[float, ...]:
    numbers = []
    for word in text.split():
        try:
            numbers.append(float(word))
        except ValueError:  # A leg, or a tackle's "on".
            break
    return tuple(filter(math.isfinite, numbers))
