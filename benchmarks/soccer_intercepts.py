"""Does the forecast pay? Held-out passes, replayed through the physics with defenders who start early.

    python benchmarks/soccer_intercepts.py MATCHES

MATCHES is as for `soccer_passes.py`. The defenders start where the log has them, at most `LEAD` cycles before
the kick. Until the kick shows they follow a rule, and then each takes his quickest way to the ball. A pass is
reached if one of them has it in range before its receiver did. The passer does not react to any of this.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from soccer_passes import LEFT_OUT, held_out, keys_of

from counterplay import soccer
from counterplay.cli.terminal import show, table
from counterplay.soccer.geometry import heading, wrap
from counterplay.soccer.logs import frames as log
from counterplay.soccer.physics.forward import (
    DASH,
    IDLE,
    NOBODY,
    Command,
    Encounter,
    StepSettings,
    kick_range,
    step,
)
from counterplay.soccer.physics.inverse import turn_for
from counterplay.soccer.situation import place, velocity

LEAD = 5
NEAR_M = 25.0
"""Nobody further from the ball is asked to run."""


def waits(forecast, ball, player, player_type):
    return None


def runs_at_the_ball(forecast, ball, player, player_type):
    return ball if abs(ball - place(player)) < 10 else None


def by_forecast(least_chance):
    def rule(forecast, ball, player, player_type):
        meeting = forecast.where_to_run(player, player_type)
        return complex(*meeting.spot) if meeting.chance >= least_chance else None

    return rule


RULES = {
    "waiting for the kick": waits,
    "within 10 m, run at the ball": runs_at_the_ball,
    "by the forecast, from a chance of 30%": by_forecast(0.3),
    "by the forecast, from a chance of 10%": by_forecast(0.1),
}


def moved(player, spot, player_type, server, near_enough=0.3):
    """The player a cycle later, if he heads for `spot`."""
    command = IDLE
    if spot is not None and abs(way := spot - place(player) - velocity(player)) > near_enough:
        off = wrap(heading(way) - player.body)
        is_on_course = abs(off) < 15 or (abs(off) < 90 and abs(way * np.sin(np.radians(off))) < near_enough)
        command = (
            Command(DASH, 100.0, 0.0, 0.0) if is_on_course else turn_for(off, player, player_type, server)
        )
    alone = Encounter(soccer.Mover(1e3, 1e3), player, NOBODY)
    return step(alone, command, IDLE, StepSettings(server, player_type, player_type), None).player


def reaches(player, player_type, server, flight):
    """Whether he gets to one of the ball's places in time. He is at `player` when it is at the first."""
    reach = kick_range(player_type, server)
    for cycles, spot in enumerate(flight):
        if abs(spot - place(player)) <= reach + player_type.player_speed_max * cycles:
            runner = player
            for _ in range(cycles):
                runner = moved(runner, spot, player_type, server, 0.7 * reach)
            if abs(spot - place(runner)) <= reach:
                return True
    return False


def replay(stream, totals):
    frames = stream.match.frames
    forecasts = dict(zip(keys_of(stream.cases), stream.forecasts(), strict=True))
    balls, first_rival = frames.ball[:, :2] @ [1, 1j], 11 * (stream.side == "l")

    def rival(frame, number):
        row = frames.players[frame, first_rival + number].tolist()
        return soccer.Player(*row[log.X : log.NECK + 1]), frames.player_types[int(row[log.TYPE])]

    for play in soccer.plays_in(stream.match, stream.side):
        kick, end = (int(np.searchsorted(frames.cycle, cycle)) for cycle in (play.last_cycle, play.end_cycle))
        if frames.mode[kick] != "play_on":
            continue
        start = kick - min(play.last_cycle - play.first_cycle, LEAD - 1)
        states = stream.match.states[start : kick + 2, first_rival : first_rival + 11]
        is_free = ((states != 0) & (states & (log.GOALIE | log.TACKLING | log.FOULED) == 0)).all(axis=0)
        rivals = [
            n for n in np.flatnonzero(is_free) if abs(place(rival(start, n)[0]) - balls[start]) < NEAR_M
        ]
        is_pass = play.kind == "pass" and play.result == "completed"
        flight = balls[kick + 1 : end].tolist() if is_pass else []
        totals["all"].update(spells=1, passes=is_pass)
        totals["as the log has them"]["reached"] += any(
            reaches(*rival(kick + 1, n), frames.server, flight) for n in rivals
        )
        waited = {}
        for name, rule in RULES.items():
            reached = False
            for number in rivals:
                (player, player_type), has_started = rival(start, number), False
                for frame in range(start, kick + 1):
                    spot = rule(forecasts[frames.cycle[frame], play.unum], balls[frame], player, player_type)
                    has_started |= spot is not None
                    player = moved(player, spot, player_type, frames.server)
                gets_it = reaches(player, player_type, frames.server, flight)
                idle, _ = waited.setdefault(number, (player, gets_it))
                reached |= gets_it
                if has_started and not gets_it:
                    further_m = abs(place(player) - balls[end]) - abs(place(idle) - balls[end])
                    totals[name].update(
                        false_starts=1, metres=abs(place(player) - place(idle)), further=further_m
                    )
            by_waiting = any(would_have for _, would_have in waited.values())
            totals[name].update(reached=reached, won=reached > by_waiting, lost=reached < by_waiting)


def report(title, streams):
    totals = {name: Counter() for name in ("all", "as the log has them", *RULES)}
    for stream in streams:
        replay(stream, totals)
    counts = totals.pop("all")
    rows = [
        (
            name,
            *(int(total[key]) for key in ("reached", "won", "lost")),
            f"{total['false_starts'] / counts['spells']:.2f}",
            *(f"{total[key] / max(total['false_starts'], 1):.2f}" for key in ("metres", "further")),
        )
        for name, total in totals.items()
    ]
    headings = (
        "defenders",
        ">reached",
        ">won",
        ">lost",
        ">false starts a spell",
        ">each, m",
        ">further from the ball's end, m",
    )
    show(
        f"{title}: {counts['passes']:,} completed passes in {counts['spells']:,} spells",
        table(headings, rows),
        "",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for title, streams in zip((LEFT_OUT, "The 2012 final"), held_out(Path(sys.argv[1])), strict=True):
        report(title, streams)
