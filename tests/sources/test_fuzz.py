import io
import os
import random
import warnings

import pyarrow.csv
import pyarrow.parquet
import pytest
from sources.support_skirmish import log

import counterplay as cp

PIECES = [
    *(
        b"",
        b",",
        b";",
        b"\n",
        b"\r",
        b'"',
        b"'",
        b"#",
        b"#0",
        b"#3",
        b"{",
        b"}",
        b"?",
        b"%",
        b" ",
        b".",
        b":",
    ),
    *(b"-", b"e99", b"inf", b"nan", b"NA", b"\0", b"\xff", b"_", b"9" * 5000, "#²İ٣".encode()),
]
ARFF = b"""@relation Elves
@attribute hall numeric
@attribute 'hall#2' real
@attribute plan {a,'b c'}
@data
10,-1,a
{0 20,2 'b c'}
"""
BROOD_WAR = b"""@relation Starcraft_PvT
@attribute matchup {TvP,TvZ}
@attribute TerranDepot numeric
@attribute TerranGas numeric
@data
TvZ,1398,2806
?,1400,-1
"""


def as_parquet(text):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(io.BytesIO(text)), file, compression="none")
    return file.getvalue()


LOG = "\n".join(log(1, 1).splitlines()[:6]).encode()


@pytest.mark.parametrize(
    ("suffix", "samples"), [("csv", [LOG]), ("parquet", [as_parquet(LOG)]), ("arff", [ARFF, BROOD_WAR])]
)
def test_a_damaged_table_is_read_or_refused(tmp_path, suffix, samples):
    rng, file, read = random.Random(0), tmp_path / f"games.{suffix}", 0
    count = int(os.environ.get("COUNTERPLAY_FUZZ_INPUTS", 400))
    for _ in range(count):
        data = bytearray(rng.choice(samples))
        for _ in range(rng.choice([1, 1, 2, 4])):
            at = rng.randrange(len(data))
            if suffix == "parquet":
                data[at] = rng.randrange(256)
            else:
                data[at : at + rng.choice([0, 1, 6])] = rng.choice(PIECES)
        file.write_bytes(data)
        try:
            with warnings.catch_warnings(action="ignore", category=cp.CounterplayWarning):
                games = cp.read_games(file, time_unit="seconds")
            read += bool(games.rulebook.label(games.timelines))
        except cp.InputError:
            pass
    assert read > count / 20
