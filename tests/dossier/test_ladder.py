"""A forecast can start from how a library's recent games were played."""

import pytest
from library.made_up import LURKER, MUTA, duel, save, start_of

import counterplay as cp
from counterplay.strategy.history import HALF_LIFE, MODEL_GAMES, LadderGame
from counterplay.strategy.inference.labels import GENERAL_GAMES

POOL = "6 to 8 pool"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Six players open with an early pool, one a day, and then six others do not."""
    root = tmp_path_factory.mktemp("ladder")
    replays = [
        duel(day, zerg=f"Fox{'abcdefghijkl'[day]}", plan=LURKER if day < 6 else MUTA) for day in range(12)
    ]
    cp.Library(root / "library").ingest(save(root / "in", replays))
    return root


def early_pool(history=None, matchup="ZvT", **options):
    return cp.Opponent(matchup, history=history, compiled=False, **options).forecast(0).opening[POOL]


def pools(players, era="remastered"):
    return [LadderGame("ZvT", era, player, {"opening": POOL}) for player in players]


def test_the_ladder_is_shrunk_towards_the_model():
    games = 1 + 0.5 ** (1 / HALF_LIFE)
    expected = (games + MODEL_GAMES * early_pool()) / (games + MODEL_GAMES)
    assert early_pool(cp.History().on_ladder(pools("ab"))) == pytest.approx(expected)


def test_it_holds_only_for_its_matchup_and_era():
    ladder = cp.History().on_ladder(pools("abcdef", era="early"))
    assert early_pool(ladder, era="early") > 2 * early_pool(era="early")
    assert early_pool(ladder) == pytest.approx(early_pool())
    assert early_pool(ladder, "ZvP", era="early") == pytest.approx(early_pool(None, "ZvP", era="early"))


def test_one_players_many_games_are_not_the_ladder():
    assert early_pool(cp.History().on_ladder(pools("a" * 30))) < early_pool(
        cp.History().on_ladder(pools("abcdefghijkl"))
    )


def test_a_players_habits_come_on_top():
    ladder = cp.History().on_ladder(pools("abcdef"))
    both = cp.History({"ZvT": {"opening": {"hatch first": 3}}}, ladder.ladder)
    assert early_pool(both) == pytest.approx(GENERAL_GAMES * early_pool(ladder) / (3 + GENERAL_GAMES))


@pytest.mark.parametrize("day", [0, 6])
def test_neither_a_game_itself_nor_a_later_one_counts(root, tmp_path, day):
    files = sorted((root / "in").iterdir())
    game = cp.read_game(files[day])
    expected = cp.History()
    if day:
        cp.Library(tmp_path).ingest(files[:day])
        expected = cp.ladder(cp.Library(tmp_path))
    for before in game, game.players[0], game.players[0].timeline, start_of(day):
        assert cp.ladder(cp.Library(root / "library"), before=before) == expected


def test_predict_starts_from_a_library_that_is_named(root, command):
    call = "predict", "--at", "0:00", "--json", "--library", root / "library"
    [replay] = command(*call, root / "in" / "0006.rep", "--player", "Foxg").records
    [typed] = command(*call, "--matchup", "ZvT").records
    assert replay["opening"][POOL] > typed["opening"][POOL] > early_pool()


def test_a_dossier_starts_from_the_others_games_up_to_its_last_day(root):
    def next_game(**conditions):
        [chapter] = cp.scout("Foxa", cp.Library(root / "library"), **conditions).chapters
        return chapter.openings[0].next_game

    assert next_game(until=start_of(6)) > next_game()


def test_only_the_usual_library_may_be_missing(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    assert cp.ladder() == cp.History()
    (tmp_path / "junk.rep").write_text("no replay")
    cp.Library().ingest(tmp_path / "junk.rep")
    with pytest.warns(cp.CounterplayWarning, match="holds no games"):
        assert cp.ladder() == cp.History()
    with pytest.raises(cp.InputError):
        cp.ladder(cp.Library(tmp_path / "nothing"))
    with pytest.raises(cp.UsageError, match="before="):
        cp.ladder(cp.Library(tmp_path), before="game.rep")
