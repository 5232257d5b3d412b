"""`counterplay soccer stream`."""

import sys
from pathlib import Path
from typing import Literal

from counterplay.cli.soccer.running import learning, until_stopped
from counterplay.cli.terminal import Failures, print_json


def stream(
    *,
    method: Literal["ours", "paper"] = "ours",
    load: Path | None = None,
    save: Path | None = None,
    capacity: int | None = None,
) -> int | None:
    """Read one cycle's situation from each line of standard input, and answer with one line: a prediction.

    It learns from each line what the last line's ball holder did. A line is like
    {"cycle": 7, "side": "l", "ball": {"x": 0.6, "y": 0, "vx": 0, "vy": 0},
    "players": [{"side": "l", "unum": 10, "x": 0, "y": 0, "vx": 0, "vy": 0, "body": 0}]}

    Parameters
    ----------
    method
        Our predictor, or the paper's.
    load
        Start from this saved case base.
    save
        Add the cases to this case base, as they come and however the run ends.
    capacity
        Keep at most this many cases; each new one then replaces the oldest. The default is 10,000.
    """

    def work() -> int:
        from counterplay.soccer.analysis import new_predictor
        from counterplay.soccer.live.json_lines import answer_lines
        from counterplay.soccer.predictor.casebase import check_case_base_output
        from counterplay.soccer.warm_up import OUR_PARTS, warm_up

        check_case_base_output(save)
        if method == "ours":
            warm_up(*OUR_PARTS, "meeting")
        predictor, failures = new_predictor(method, load, capacity), Failures()
        with learning(predictor, save):
            for answer in answer_lines(sys.stdin.buffer, predictor, failures):
                print_json(answer)
                sys.stdout.flush()
        return failures.status

    return until_stopped(work)
