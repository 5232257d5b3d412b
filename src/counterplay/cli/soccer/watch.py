"""`counterplay soccer watch`."""

from __future__ import annotations

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import quantiles
from typing import TYPE_CHECKING, Literal

from counterplay.cli.soccer.running import check_apart, learning, until_stopped
from counterplay.cli.soccer.wording import figure, share
from counterplay.cli.terminal import complain, print_json, printable
from counterplay.errors import UsageError
from counterplay.outputs import check_output

if TYPE_CHECKING:
    from counterplay.soccer import Score
    from counterplay.soccer.live.client import Client
    from counterplay.soccer.live.perception import Playback
    from counterplay.soccer.live.session import Session

_SCORE_EVERY_CASES = 50


def watch(
    *,
    host: str = "127.0.0.1",
    port: int = 6000,
    team: str = "Observer",
    coach: bool = False,
    playback: Path | None = None,
    side: Literal["l", "r"] | None = None,
    method: Literal["ours", "paper"] = "ours",
    load: Path | None = None,
    save: Path | None = None,
    capacity: int | None = None,
    messages: Path | None = None,
    json: bool = False,
) -> int | None:
    """Join a running rcssserver, and predict the opposing ball holder in every cycle, learning as it goes.

    Parameters
    ----------
    host
        The server's machine.
    port
        The server's port for players. That for coaches is taken to be 2 higher.
    team
        The team to join.
    coach
        Join as that team's online coach, who sees everything, and not as a player who follows the ball.
    playback
        Run on this recorded traffic, such as a drill's observer.log.gz, and not on a server.
    side
        Predict this side, and not the opponents.
    method
        Our predictor, or the paper's.
    load
        Start from this saved case base.
    save
        Add the cases to this case base, as they come and however the run ends. On a server the default is
        watch-DATE-TIME.cases.
    capacity
        Keep at most this many cases; each new one then replaces the oldest. The default is 10,000.
    messages
        Record the traffic with the server in this file, for --playback.
    json
        One line of JSON for each prediction as it is made. The score then goes to standard error.
    """
    if playback is not None and messages is not None:
        raise UsageError("--playback only reads, so it takes no --messages")
    if playback is None and save is None:
        save = Path(time.strftime("watch-%Y%m%d-%H%M%S.cases"))

    def work() -> None:
        from counterplay.soccer.analysis import new_predictor
        from counterplay.soccer.live.client import CoachClient, PlayerClient
        from counterplay.soccer.live.perception import Playback
        from counterplay.soccer.live.session import Session
        from counterplay.soccer.live.traffic import TRAFFIC, Traffic
        from counterplay.soccer.predictor.casebase import check_case_base_output
        from counterplay.soccer.warm_up import OUR_PARTS, warm_up

        check_case_base_output(save, [playback])
        check_output(messages, TRAFFIC, [load])
        check_apart(save, messages)
        if method == "ours":
            warm_up(*OUR_PARTS, "vision", "meeting")
        predictor = new_predictor(method, load, capacity)
        traffic = None if messages is None else Traffic()
        with learning(predictor, save), ExitStack() as stack:
            source: Client | Playback
            if playback is not None:
                source = Playback(playback, team)
            else:
                join = CoachClient if coach else PlayerClient
                source = stack.enter_context(join(team, host=host, port=port, traffic=traffic))
                if traffic is not None and messages is not None:
                    stack.callback(traffic.save, messages)
                briefing = source.perception.briefing
                complain(f"joined {team} ({briefing.side}) as {briefing.unum or 'its coach'}; Ctrl-C ends it")
            _run(Session(source, predictor, side), json)

    return until_stopped(work)


def _run(session: Session, json: bool) -> None:
    def say(line: str) -> None:
        print(printable(line), file=sys.stderr if json else sys.stdout, flush=True)

    score, said_at = session.watcher.score, 0
    try:
        for found in session.forecasts():
            if json:
                print_json(found.to_dict(session.observer) | {"team": session.team or ""})
                sys.stdout.flush()
            if len(score) >= said_at + _SCORE_EVERY_CASES:
                said_at = len(score)
                say(f"cycle {found.situation.cycle:>5}: {_score_text(score)}")
    finally:
        say(f"{session.team or 'No opponent seen'}: {_score_text(score)}")
        say(f"{len(session.cycles):,} cycles seen, {session.missed_cycles:,} missed{_pace_text(session)}")


def _score_text(score: Score) -> str:
    if not score:
        return "no cases"
    return (
        f"{len(score):,} cases, type error {share(score.type_error)}, "
        f"ball error {figure(score.ball_error_m, 3)} m (idle {figure(score.idle_error_m, 3)} m)"
    )


def _pace_text(session: Session) -> str:
    if len(session.step_seconds) < 2:
        return ""
    ms = [1000 * seconds for seconds in quantiles(session.step_seconds, n=100, method="inclusive")]
    return f"; half of the steps within {ms[49]:.2f} ms, 99% within {ms[98]:.2f} ms"
