"""Write `examples/match.rcg.gz`: two minutes of made-up soccer, between teams that only pass and shoot.

Points on the pitch are complex numbers. The log is in the server's text format, version 5.
"""

import cmath
import gzip
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

CYCLES = 1200
FORMATION = (-50, -26 - 8j, -26 + 8j, -21 - 22j, -21 + 22j, -12, -2 - 11j, -2 + 11j, 14 - 16j, 14 + 16j, 21)
"""By shirt, for a team that attacks towards +x while the ball is on the centre spot."""
FORWARD = {"l": 1, "r": -1}
GOAL_X, KICK_RANGE_M, BALL_DECAY, PLAYER_DECAY = 52.5, 1.0, 0.94, 0.4
STANDS, KICKED, IS_GOALIE = 0x1, 0x2, 0x8
TRAPS, TURNS, KICKS = 1, 2, 3
"""What a player does in each of his cycles at the ball."""


@dataclass
class Player:
    side: str
    unum: int
    at: complex = 0j
    step: complex = 0j
    body: float = 0.0

    def post(self, ball: complex) -> complex:
        """The whole team shifts with the ball, but for the goalkeeper."""
        return FORWARD[self.side] * FORMATION[self.unum - 1] + (0.05 if self.unum == 1 else 0.6) * ball

    def face(self, point: complex) -> None:
        self.body = math.degrees(cmath.phase(point - self.at))

    def run_to(self, point: complex, speed: float) -> None:
        self.face(point)
        end = self.at + cmath.rect(min(speed, abs(point - self.at)), math.radians(self.body))
        end = complex(round(end.real, 1), round(end.imag, 1))  # Round numbers keep the file small.
        self.step, self.at = end - self.at, end

    def coast(self) -> None:
        self.step *= PLAYER_DECAY
        self.at += self.step

    def record(self, has_kicked: bool) -> str:
        state = STANDS | KICKED * has_kicked | IS_GOALIE * (self.unum == 1)
        motion = f"{pair(self.at)} {pair(PLAYER_DECAY * self.step)} {self.body:.0f} 0"
        return f"(({self.side} {self.unum}) 0 {state:#x} {motion} (s 8000 1))"


def pair(point: complex) -> str:
    return f"{point.real:.4f} {point.imag:.4f}"


def aim(holder: Player, players: list[Player], rng: random.Random) -> complex:
    """At the goal from near it, and otherwise at a team-mate who is near, free and further up."""
    forward = FORWARD[holder.side]
    if abs(forward * GOAL_X - holder.at) < 22:
        return forward * (GOAL_X + 8) + rng.uniform(-5, 5) * 1j

    def appeal(mate: Player) -> float:
        room = min(abs(each.at - (mate.at + holder.at) / 2) for each in players if each.side != mate.side)
        way = mate.at - holder.at
        return min(room, 5) + 0.3 * forward * way.real - 0.25 * abs(way) + rng.gauss(0, 1.5)

    mates = [each for each in players if each.side == holder.side and each.unum not in (1, holder.unum)]
    return max(mates, key=appeal).at


def until_a_goal(players: list[Player], rng: random.Random) -> Iterator[tuple[complex, str]]:
    """The ball in each cycle, with the whole frame as the log has it."""
    ball, velocity, held, passer = 0j, 0j, 0, None
    for each in players:
        each.at = each.post(ball) + rng.uniform(-1, 1)
    rng.choice([each for each in players if each.unum == 6]).at = 0.5j
    while abs(ball.real) < GOAL_X:
        holder = min(players, key=lambda each: abs(each.at - ball))
        held = held + 1 if abs(holder.at - ball) < KICK_RANGE_M and holder is not passer else 0
        if held == TRAPS:
            target = aim(holder, players, rng)
            before_him = holder.at + 0.55 * holder.step + cmath.rect(0.6, cmath.phase(target - holder.at))
            velocity = (before_him - ball) / (1 + BALL_DECAY)
        elif held == TURNS:
            holder.face(target)
        elif held == KICKS:
            speed = min(0.9 + 0.075 * abs(target - ball), 2.4)
            velocity, passer = cmath.rect(speed, cmath.phase(target - ball)), holder
        ball, velocity = ball + velocity, BALL_DECAY * velocity
        for side in FORWARD:
            team = [each for each in players if each.side == side]
            others = [each for each in team if each is not passer]
            chaser = min(others, key=lambda each: abs(each.at - ball - 4 * velocity))
            for each in team:
                if held and each is holder:
                    each.coast()
                elif each is chaser and not held:
                    each.run_to(ball + velocity, 0.8 if passer and passer.side == side else 0.35)
                else:
                    each.run_to(each.post(ball), 0.6)
        records = " ".join(each.record(each is holder and held in (TRAPS, KICKS)) for each in players)
        yield ball, f"((b) {pair(ball)} {pair(velocity)}) {records}"


def lines() -> Iterator[str]:
    rng, goals, cycle = random.Random(1), dict.fromkeys(FORWARD, 0), 0
    players = [Player(side, unum) for side in FORWARD for unum in range(1, 12)]
    yield from ("ULG5", "(team 1 Example Pretend 0 0)")
    while cycle < CYCLES:
        yield f"(playmode {cycle + 1} play_on)"
        for ball, frame in islice(until_a_goal(players, rng), CYCLES - cycle):
            cycle += 1
            if abs(ball.real) >= GOAL_X:
                goals[scorer := "l" if ball.real > 0 else "r"] += 1
                yield f"(playmode {cycle} goal_{scorer})"
                yield f"(team {cycle} Example Pretend {goals['l']} {goals['r']})"
            yield f"(show {cycle} {frame})"
    yield from (f"(playmode {cycle + 1} time_over)", f"(show {cycle + 1} {frame})")


if __name__ == "__main__":
    log = "".join(f"{line}\n" for line in lines()).encode()
    Path(__file__).parents[1].joinpath("examples", "match.rcg.gz").write_bytes(gzip.compress(log, mtime=0))
