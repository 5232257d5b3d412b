"""A game log, written from what the server shows to a monitor."""

import re
from collections.abc import Iterator
from typing import Self

from counterplay.files import StrPath
from counterplay.outputs import FileKind
from counterplay.soccer.live.connection import Connection
from counterplay.soccer.live.traffic import write_log
from counterplay.soccer.live.view import PitchView
from counterplay.soccer.logs.binary import PLAY_MODES

GAME_LOG = FileKind.starting("a game log", b"ULG")
_SHOW = re.compile(
    r"\(show (\d{1,7}) \(pm (\d{1,2})\) \(tm ([^()\n]+)\) (\(\(b\) [-+\w. ()]+\)\)\))", re.ASCII
)
_PARAMETERS = re.compile(r"\((server_param|player_param|player_type) .*\)")


class Monitor:
    """Its log holds the same frames as the server's own, which may lie on another machine."""

    finished = False

    def __init__(self, host: str, port: int) -> None:
        self.connection = Connection(host, port, "(dispinit version 5)")
        self.cycle = 0
        self._parameters: dict[str, None] = {}
        self._lines: list[str] = []
        self._latest: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close("(dispbye)")

    def arrivals(self) -> Iterator[PitchView]:
        """Log the messages that are waiting. A monitor has no views."""
        while (text := self.connection.receive()) is not None:
            if _PARAMETERS.fullmatch(text):
                self._parameters[text] = None
            elif (show := _SHOW.fullmatch(text)) and int(show[1]) > self.cycle:
                self.cycle = int(show[1])
                for record, value in (
                    ("playmode", PLAY_MODES.get(int(show[2]), "unknown")),
                    ("team", show[3]),
                ):
                    if self._latest.get(record) != value:
                        self._latest[record] = value
                        self._lines.append(f"({record} {self.cycle} {value})")
                self._lines.append(f"(show {self.cycle} {show[4]}")
        return iter(())

    def save(self, path: StrPath) -> None:
        write_log(path, GAME_LOG, "\n".join(["ULG6", *self._parameters, *self._lines, ""]))
