"""One client's UDP link to rcssserver."""

import ipaddress
import re
import socket
import time
from collections import deque
from contextlib import suppress

from counterplay.errors import InputError, UsageError
from counterplay.soccer.live.messages import TEAM_NAME, Parameters, Refusal, Welcome, parse
from counterplay.soccer.live.traffic import Traffic

LOCAL_HOST = "127.0.0.1"
PLAYER_PORT = 6000
"""The trainer's port is the next one, and the online coaches' the one after that."""

SILENCE_SECONDS = 4.0
"""How long a server may say nothing. In sync mode it stands still for 1.25 s whenever a client is late."""
MOST_EARLY_MESSAGES = 256
"""So many are kept of those that overtake the server's welcome."""

_DATAGRAM_BYTES = 1 << 16
_ADVICE = {
    "no_more_team": "two other teams are connected; name one of them with --team",
    "no_more_player_or_goalie_or_illegal_client_version": "the team is full, or the server is older than 19",
    "no_more_team_or_player_or_goalie": "the team is full, or two other teams are connected",
    "illegal_client_version": "the server is older than 19",
    "no_such_team": "a coach needs a team that is already connected; name it with --team",
    "already_have_coach": "the team has a coach already",
    "already_have_offline_coach": "another trainer is connected",
    "connected_offline_coach_without_coach_mode": "start it with server::coach=true",
}


class ServerError(InputError):
    """The server is not there, turned the client away, or has gone."""


def check_team_name(name: str) -> str:
    """`name`, if the server would take it. Anything else could also smuggle a command into a message."""
    if not re.fullmatch(TEAM_NAME, name):
        raise UsageError(
            f"a team's name is 1 to 15 letters, digits or marks of +,-./:;<=>?@[\\]^_ and not {name!r}"
        )
    return name


class Connection:
    """Says `greeting` to a server, and from then on talks only with the address that answered."""

    def __init__(self, host: str, port: int, greeting: str, traffic: Traffic | None = None) -> None:
        if not 0 < port < 1 << 16:
            raise UsageError(f"a port is a number from 1 to 65535, and not {port}")
        self.name = f"{host}:{port}"
        self._traffic = traffic
        self._early: deque[str] = deque()
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._server = self._shake_hands((socket.gethostbyname(host), port), greeting)
            self.socket.connect(self._server)
        except BaseException as error:
            self.socket.close()
            if isinstance(error, OSError | UnicodeError):
                raise ServerError(f"cannot reach a server at {self.name} ({error})") from error
            raise
        self.socket.setblocking(False)
        self._heard_at = time.monotonic()

    def send(self, message: str) -> None:
        self._note("send", message)
        with suppress(OSError):  # It is lost, as any datagram may be. A server that has gone falls silent.
            self.socket.send(message.encode() + b"\0")

    def receive(self) -> str | None:
        """The next message that has arrived, or None. Raises if the server has been silent for too long."""
        if self._early:
            return self._note("recv", self._early.popleft())
        with suppress(OSError):
            while True:
                data, sender = self.socket.recvfrom(_DATAGRAM_BYTES)
                if sender == self._server:  # Others may have been queued before the socket was connected.
                    self._heard_at = time.monotonic()
                    return self._note("recv", _text(data))
        if time.monotonic() - self._heard_at > SILENCE_SECONDS:
            raise ServerError(f"the server at {self.name} has gone: nothing came for {SILENCE_SECONDS:g} s")
        return None

    def close(self, farewell: str = "(bye)") -> None:
        self.send(farewell)
        self.socket.close()

    def _shake_hands(self, door: tuple[str, int], greeting: str) -> tuple[str, int]:
        """The address that the answer comes from: the server opens a new port for each client."""
        local = ipaddress.ip_address(door[0]).is_loopback
        self.socket.bind((LOCAL_HOST if local else "", 0))
        # A monitor is not welcomed: its first message is the parameters.
        answer = Parameters if greeting.startswith("(dispinit") else Welcome
        heard: deque[tuple[tuple[str, int], str]] = deque(maxlen=MOST_EARLY_MESSAGES)
        self._note("send", greeting)
        for _ in range(2):
            # A second greeting to a server that has heard the first would enter a second player.
            if not heard:
                self.socket.sendto(greeting.encode() + b"\0", door)
            deadline = time.monotonic() + SILENCE_SECONDS / 2
            while (left := deadline - time.monotonic()) > 0:
                self.socket.settimeout(left)
                try:
                    data, sender = self.socket.recvfrom(_DATAGRAM_BYTES)
                except (TimeoutError, ConnectionError):  # Windows reports a closed port as a reset.
                    continue
                if sender[0] != door[0] and not (local and sender[0] == LOCAL_HOST):
                    continue
                text = _text(data)
                message = parse(text)
                if isinstance(message, Refusal):
                    advice = _ADVICE.get(message.reason, "it gave no other reason")
                    raise ServerError(f"the server at {self.name} said {message.reason}: {advice}")
                if isinstance(message, answer):
                    self._early.extend([text, *(earlier for source, earlier in heard if source == sender)])
                    return sender[0], sender[1]
                heard.append((sender, text))
        raise ServerError(f"no server answered at {self.name}: is rcssserver running there?")

    def _note(self, direction: str, message: str) -> str:
        if self._traffic is not None:
            self._traffic.add(direction, message)
        return message


def _text(datagram: bytes) -> str:
    return datagram.decode(errors="replace").strip("\0\r\n ")
