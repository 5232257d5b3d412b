import shutil
import weakref
from pathlib import Path

import pytest

import counterplay as cp
from counterplay.broodwar.playthrough import Playthrough
from counterplay.sources.recording import Recording

REPLAY = Path(__file__).parents[2] / "examples" / "zvt.rep"


@pytest.fixture
def held(monkeypatch):
    """A function that counts the replays in memory."""
    made, make = [], Playthrough.__init__

    def noted(self, *arguments, **options):
        made.append(weakref.ref(self))
        make(self, *arguments, **options)

    monkeypatch.setattr(Playthrough, "__init__", noted)
    return lambda: sum(each() is not None for each in made)


def test_predict_holds_only_a_few_replays(command, held, monkeypatch, tmp_path):
    for number in range(5):
        shutil.copy(REPLAY, tmp_path / f"{number}.rep")
    counts = []
    monkeypatch.setattr("counterplay.cli.predict.print_json", lambda _: counts.append(held()))
    assert command("predict", tmp_path, "--at", "3:00", "--json").status == 0
    assert (len(counts), max(counts) <= 2) == (10, True)


def test_a_recording_lets_the_replay_go_and_answers_as_it_does(held):
    kept = cp.read_games(REPLAY, keep=Recording([5000], [None, 5000])).timelines
    assert held() == 0
    whole = cp.read_games(REPLAY).timelines
    assert [x.to_dict() for x in cp.forecast(kept, 5000)] == [x.to_dict() for x in cp.forecast(whole, 5000)]
    assert kept[0].starts.spotted(5000) == whole[0].starts.spotted(5000) != []
    with pytest.raises(cp.UsageError, match="without what was known at frame 4,000"):
        cp.forecast(kept, 4000)
