"""Damaged logs give an `InputError` or usable cases, and nothing else."""

import os
import random
import re
from contextlib import suppress

import numpy as np
import pytest
from soccer.support import DATA, unzipped, written

from counterplay import soccer
from counterplay.errors import InputError
from counterplay.soccer.agreement import agreement

pytestmark = pytest.mark.filterwarnings("ignore::counterplay.errors.CounterplayWarning")

INPUTS = int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 400))
JUNK = [b"(", b")", b'"', b"{", b"}", b"[", b"\n", b" ", b"-", b"0", b"9" * 25, b"e+99", b"nan", b""]


def small(name):
    """The settings and three frames, the first of which has a case."""
    data = unzipped(f"{name}.rcg.gz")
    if name == "v2":
        return data[:1500]
    cycle = next(soccer.read_match(DATA / f"{name}.rcg.gz").cases())[0].cycle
    if name == "v3":
        ball = soccer.read_match(DATA / "v3.rcg.gz").frames.ball[cycle - 1]
        first = data.index(b"\0\1" + (ball * 65536).astype(">i4").tobytes())
        return data[: 4 + 398 + 134 + 90] + b"\0\5\3" + data[first : first + 3 * 1430]
    wanted = rb"ULG|\[|.{,4}(server_param|team\W|playmode.*play_on|player_type.{,9}id.{,2}[ :]0)"
    shows = rb'.{,2}show\W*(time":)?(%d|%d|%d)\D' % (cycle, cycle + 1, cycle + 2)
    return b"".join(line for line in data.splitlines(keepends=True) if re.match(wanted + b"|" + shows, line))


def damaged(sample, rng, keep_length=False):
    data = bytearray(sample)
    for _ in range(rng.choice([1, 3, 30])):
        at, junk = rng.randrange(len(data)), rng.choice([rng.randbytes(2), *JUNK])
        data[at : at + (len(junk) if keep_length else rng.randrange(4))] = junk
    return data[: rng.choice([len(data), len(data), rng.randrange(len(data))])]


@pytest.mark.parametrize("name", ["v2", "v3", "v4", "v5", "v6", "json"])
def test_game_logs(name, tmp_path):
    rng, sample, predictor, cases = random.Random(1), small(name), soccer.ActionPredictor(capacity=50), 0
    for _ in range(-(-INPUTS // 6)):
        with suppress(InputError):
            match = soccer.read_match(written(tmp_path, damaged(sample, rng, name in ("v2", "v3"))))
            for step, prediction in soccer.predict_through(
                [*match.steps(), *match.keeper_steps()], predictor
            ):
                assert np.isfinite([*step.action[1:], *prediction.action[1:], *prediction.ball]).all()
                cases += 1
    assert (cases > 0) == (name != "v2")


def test_command_logs(tmp_path):
    lines = unzipped("twolegs.rcl.gz").splitlines(keepends=True)
    text = unzipped("twolegs.rcg.gz")
    match = soccer.read_match(written(tmp_path, text[: text.index(b"(show 4 ")]))
    rng, compared = random.Random(1), 0
    for _ in range(INPUTS):
        sample = b"".join(re.sub(rb"^\d+", b"%d" % rng.randrange(4), line) for line in rng.sample(lines, 12))
        with suppress(InputError):
            commands = soccer.read_commands(written(tmp_path, damaged(sample, rng)))
            compared += agreement([(match, commands)]).cases
    assert compared > 0
