"""Nine small files of invented games, laid out like the paper's data set."""

import hashlib

import numpy as np

from counterplay.broodwar import bundled
from counterplay.papers import features2009
from counterplay.papers.weber import data

ROWS = 32
"""In each file. The last is empty, and the one before it repeats the first."""


def write_data_set(folder, monkeypatch):
    """Write the files, and make their hashes the expected ones."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for matchup, name in data.FILES.items():
        content = _arff(matchup, rng).encode()
        (folder / name).write_bytes(content)
        monkeypatch.setitem(data.SHA256, matchup, hashlib.sha256(content).hexdigest())
    return folder


def _arff(matchup, rng):
    rulebook = bundled.rulebook()
    faction = rulebook.catalog.matchup(matchup).faction
    columns = features2009.columns()[faction.name]
    wishes = rng.integers(1000, 14_000, (len(faction.items), ROWS)) * (1 + (rng.random(ROWS) < 0.3))
    wishes[np.less(faction.prerequisites.earliest, 2500)] //= 4
    frames = (wishes[:, None] + faction.prerequisites.lead[:, :, None]).max(axis=0)
    rows = frames[[faction.row[item] for item in columns.values()]].T.astype(int)
    rows[-2], rows[-1] = rows[0], -1
    timelines = [features2009.timeline(faction.name, None, [*columns], row) for row in rows.tolist()]
    labels = [each["weber2009"] for each in rulebook.label(timelines)]
    return "\n".join(
        [
            f"@relation Starcraft_{matchup}_{faction.name}",
            *(f"@attribute {column} numeric" for column in columns),
            f"@attribute midBuild {{{','.join(sorted(set(labels)))}}}",
            "@data",
            *(",".join([*map(str, row), label]) for row, label in zip(rows, labels, strict=True)),
            "",
        ]
    )
