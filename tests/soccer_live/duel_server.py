"""A stand-in for rcssserver in sync mode, on loopback: one trainer, one defender and one monitor.

It plays the project's own physics with the scripted dribbler, and gives the defender no vision.
"""

import re
import threading
from contextlib import ExitStack, suppress

import numpy as np
from soccer_live.small_server import udp_socket

from counterplay.soccer import Mover, Player
from counterplay.soccer.duel import game
from counterplay.soccer.duel.dribblers import dribble, scripted
from counterplay.soccer.physics.forward import IDLE, TACKLE, Command, Encounter, step, tackle_chance

KINDS = ("dash", "kick", "turn", "tackle")
BENCH = "".join(f' ((p "Left" {unum}) -56 {22 + unum} 0 0 0 0)' for unum in range(1, 11))


class DuelServer:
    def __init__(self, side="r", dribbler_leaves=False, dribbler_type=game.RULES.player_type):
        self.tackles = []
        """Whether each succeeded."""
        self._side, self._leaves = side, dribbler_leaves
        self._settings = game.RULES._replace(player_type=dribbler_type)
        self._sockets, self._rng = ExitStack(), np.random.default_rng(0)
        self._scene = Encounter(Mover(0.0, 0.0), Player(-9.0, 0.0), Player(9.0, 0.0))
        self._frozen, self._state = 0, 0x1
        self._trainers_door = None
        while self._trainers_door is None:
            self._door = self._sockets.enter_context(udp_socket())
            self.port = self._door.getsockname()[1]
            with suppress(OSError, OverflowError):
                self._trainers_door = self._sockets.enter_context(udp_socket(self.port + 1))
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        dribble(scripted(), game.new_duel(self._rng), self._rng)  # Compile now: a client would not wait.
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._thread.join(5)
        self._sockets.close()

    def _welcome(self, door, answer):
        line = self._sockets.enter_context(udp_socket())
        line.connect(door.recvfrom(8192)[1])
        line.send(answer.encode())
        return line

    def _serve(self):
        trainer = self._welcome(self._trainers_door, "(init ok)")
        for number, each in enumerate((game.RULES.player_type, self._settings.player_type)):
            pairs = "".join(f"({name} {value})" for name, value in each._asdict().items())
            trainer.send(f"(player_type (id {number}){pairs})".encode())
        defender = self._welcome(self._door, f"(init {self._side} 1 before_kick_off)")
        if self._side != "r":
            return
        monitor = self._welcome(self._door, "(server_param (ball_decay 0.94))")
        with suppress(ConnectionError):  # The clients have left.
            for cycle in range(1, 10**6):
                monitor.send(f"(show {cycle} ((r 1) 0 {self._state:#x} 0 0))".encode())
                trainer.send(self._view(cycle).encode())
                moves, commands = self._think(trainer), self._think(defender)
                self._advance(moves, commands)

    def _view(self, cycle):
        ball, dribbler, defender = (" ".join(f"{value:.6f}" for value in thing) for thing in self._scene)
        dribbler = "" if self._leaves and self.tackles else f' ((p "Left" 11) {dribbler})'
        tackling = " t" if self._frozen else ""
        return f'(see_global {cycle} ((b) {ball}){BENCH}{dribbler} ((p "Defender" 1) {defender}{tackling}))'

    def _think(self, line):
        line.send(b"(think)")
        said = ""
        while "(done)" not in said:
            said += line.recv(8192).decode()
            if "(bye)" in said:
                raise ConnectionError
        return said

    def _advance(self, moves, commands):
        defence, self._frozen = IDLE, max(self._frozen - 1, 0)
        if not self._frozen:
            self._state = 0x1
            if found := re.search(r"\((dash|turn|tackle) ([-\d.]+)(?: ([-\d.]+))?\)", commands):
                numbers = (float(found[2]), float(found[3])) if found[3] else (0.0, float(found[2]))
                defence = Command(KINDS.index(found[1]), *numbers, 0.0)
        if defence.kind == TACKLE:
            won = self._rng.random() < tackle_chance(self._scene.rival, self._scene.ball, game.RULES.server)
            won = won and len(self.tackles) != 1  # The second always fails, as luck may let none fail.
            self.tackles.append(won)
            self._frozen, self._state, defence = 10, 0x1001 if won else 0x3001, IDLE
        scene = Encounter(*(type(thing)(*map(float, thing)) for thing in self._scene))
        attack = dribble(scripted(), game.duel_from(scene, 0, self._settings.player_type), self._rng)
        self._scene = step(scene, attack, defence, self._settings, self._rng)
        for name, numbers in re.findall(r"\(move \((ball|player Left 11|player Defender 1)\) (.*?)\)", moves):
            x, y, body, vx, vy = map(float, numbers.split())
            part = {"ball": "ball", "player Left 11": "player"}.get(name, "rival")
            thing = Mover(x, y, vx, vy) if part == "ball" else Player(x, y, vx, vy, body)
            self._scene = self._scene._replace(**{part: thing})
