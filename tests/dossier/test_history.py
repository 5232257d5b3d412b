import zipfile

import pytest
from library.made_up import LURKER, MUTA, duel, save, start_of

import counterplay as cp
from counterplay.strategy.inference.labels import FADING, GENERAL_GAMES

POOL = "6 to 8 pool"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Fox opens with an early pool for ten days, and then never again."""
    root = tmp_path_factory.mktemp("history")
    replays = [duel(day, plan=LURKER if day < 10 else MUTA) for day in range(16)]
    cp.Library(root / "library").ingest(save(root / "in", replays))
    return root


def opening(history=None, matchup="ZvT"):
    return cp.Opponent(matchup, history=history).forecast(0).opening


@pytest.mark.parametrize("games", [0, 1, 10])
def test_few_games_are_shrunk_towards_the_general_model(root, games):
    history = cp.Library(root / "library").history("fox", until=start_of(games))
    expected = (games + GENERAL_GAMES * opening()[POOL]) / (games + GENERAL_GAMES)
    assert opening(history)[POOL] == pytest.approx(expected, rel=1e-3)
    assert opening(history, "ZvP") == opening(None, "ZvP")


def test_a_broken_habit_fades(root):
    history = cp.History.of(cp.Library(root / "library").history("fox"), cp.load_model().rulebook)
    assert history.counts["ZvT"]["opening"] == pytest.approx({POOL: 10 * FADING**6, "hatch first": 6})


def test_what_is_seen_overrules_the_history(root):
    zerg = cp.Opponent("ZvT", history=cp.Library(root / "library").history("fox", until=start_of(10)))
    zerg.ordered("spawning_pool", at="2:00")
    assert zerg.forecast("2:00").opening[POOL] == 0


def test_predict_from_scouting(root, command):
    [record] = command(
        "predict", "--matchup", "ZvT", "--history", "FOX", "--library", root / "library", "--json"
    ).records
    library = cp.Library(root / "library")
    assert record["opening"] == pytest.approx(opening(cp.ladder(library, history=library.history("fox"))))


@pytest.mark.parametrize("at", [["--at", "0:00"], []])
@pytest.mark.parametrize("day", [0, 3, 10])
def test_a_replay_is_forecast_from_earlier_games_only(root, command, tmp_path, day, at):
    path = root / "in" / f"{day:04}.rep"
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as archive:
        archive.write(path, "renamed.rep")
    done = command(
        "predict", tmp_path / "pack.zip", *at, "--history", "fox", "--library", root / "library", "--json"
    )
    first = [record["opening"] for record in done.records if record["frame"] == 0]
    zerg, terran = cp.read_game(path).players
    earlier = [cp.read_game(each).players[0] for each in sorted((root / "in").iterdir())[:day]]
    library = cp.Library(root / "library")
    his, anybodys = (cp.ladder(library, before=start_of(day), history=each) for each in (earlier, []))
    assert first[0] == pytest.approx(cp.forecast(zerg, 0, history=his).opening, abs=1e-5)
    assert first[1] == pytest.approx(cp.forecast(terran, 0, history=anybodys).opening, abs=1e-5)


def test_a_history_holds_the_timelines_of_the_files(root):
    players = [cp.read_game(path).players[0] for path in sorted((root / "in").iterdir())]
    history = cp.Library(root / "library").history("fox")
    assert history == [player.timeline for player in players]
    assert cp.forecast(history[-1], "3:00").strategy == cp.forecast(players[-1], "3:00").strategy


def test_games_that_share_a_path_each_get_their_own_history(root, command, tmp_path):
    library = cp.Library(tmp_path / "library")
    for day in range(3):
        library.ingest(save(tmp_path / "in", {"LastReplay.rep": duel(day, plan=LURKER)}))
    call = "--at", "0:00", "--player", "Fox", "--history", "fox", "--json", "--library"
    stored = command("predict", library.path, *call, library.path).records
    files = command("predict", *sorted((root / "in").iterdir())[:3], *call, root / "library").records
    assert [each["opening"] for each in stored] == [each["opening"] for each in files]
    assert stored[0]["opening"][POOL] < stored[1]["opening"][POOL] < stored[2]["opening"][POOL]


def test_an_undated_replay_gets_no_history(root, command, tmp_path):
    path = save(tmp_path, [duel(-19_000)]) / "0000.rep"
    call = "predict", path, "--at", "0:00", "--player", "Fox", "--json"
    done = command(*call, "--history", "fox", "--library", root / "library")
    assert done.records == command(*call).records
    assert "has no date" in done.err


def test_a_history_that_would_play_no_part_is_refused(root, command):
    call = "predict", root / "in" / "0003.rep", "--library", root / "library"
    assert "plays in none of these games" in command(*call, "--history", "fox", "--player", "Owl").err
