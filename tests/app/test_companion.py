"""What the screens show, without the screens."""

from dataclasses import replace
from io import BytesIO
from statistics import median

import pytest
from library.made_up import FORGE_EXPAND, HYDRA_BUST, TWO_HATCH_MUTA

import counterplay as cp
from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.replay.script import seats
from counterplay.broodwar.replay.writer import replay_bytes
from counterplay.companion import drill, pad
from counterplay.companion.broadcast import Broadcast
from counterplay.companion.pace import pace
from counterplay.dossier.behind import behind

ME = "Example Terran"


def test_timings_are_held_against_his_other_wins(library):
    games = library.search(player=ME, matchup="TvZ")
    this, *others = [each for each in games if each.winner == ME]
    players = [library.game(each.id).players[0] for each in (this, *others)]
    with library.index() as index:
        found = pace(index, this.id, players[0], [ME])
        assert pace(index, this.id, players[0], ["Nobody"]).milestones == ()
    own, *wins = (each.timeline.starts.first["factory"] for each in players)
    [factory] = (each for each in found.milestones if each.item.key == "factory")
    assert 3 <= found.wins == len(others) < len(games) - 1
    assert (factory.frame, factory.wins.median) == (own, pytest.approx(median(wins), abs=1))
    assert replace(factory, frame=factory.wins.median + 5).delay is None
    assert replace(factory, frame=factory.wins.high + 500).delay > 500


def test_the_games_behind_a_figure_are_those_that_it_counts(library):
    [chapter] = cp.scout("Example Zerg", library).chapters
    his = chapter.aggression
    figures = {"scout": his.scout.own, "attack": his.attack.own}
    figures |= {f"attack:{next(iter(each.units))}": each.own for each in his.armies}
    figures |= {f"strong:{next(iter(his.strong.units))}": his.strong.own}
    figures |= {f"begun:{each.key}": each.own for each in chapter.timings}
    figures |= {f"ready:{each.key}": each.own for each in chapter.threats if each.own}
    for figure, spread in figures.items():
        found = behind("Example Zerg", library, figure, matchup="ZvT")
        assert (len(found), found[0].frame) == (spread.games, spread.earliest), figure
    first, *_ = behind("Example Zerg", library, "begun:spire")
    assert library.game(first.game.id).players[1].timeline.starts.first["spire"] == first.frame


def test_the_drill_scores_first_guesses_against_the_model(library):
    asked = drill.draw(library, "PvT")
    rival = library.game(asked.id).players[asked.seat]
    assert rival.matchup == "PvT" and rival.plan in asked.choices and asked.frame <= drill.LAST_LOOK
    wrong = next(each for each in asked.choices if each != rival.plan)
    drill.answer(library, asked, wrong)
    drill.answer(library, asked, rival.plan)
    second = drill.draw(library, "PvT")
    drill.answer(library, second, second.rival.plan)
    card = drill.Scorecard.read(library.path)
    hits = sum(max(each.odds, key=each.odds.get) == each.rival.plan for each in (asked, second))
    assert second.id != asked.id and (len(card.attempts), card.own, card.model) == (2, 1, hits)
    with pytest.raises(cp.UsageError, match="not among the choices"):
        drill.answer(library, asked, "4 pool")


def test_a_drill_may_be_of_one_race_against_any(library):
    assert drill.draw(library, "Z").rival.race == "Zerg"


def test_the_clock_runs_pauses_and_is_set():
    now = [100.0]
    clock = Broadcast(lambda: now[0])

    def after(seconds):
        now[0] += seconds
        return CLOCK.text(clock.frame + 1)

    assert after(5) == "0:00"
    clock.run(True)
    assert after(61) == "1:01"
    clock.run(True, 4)
    assert after(10) == "1:41"
    clock.run(False)
    assert after(10) == "1:41"
    clock.set(CLOCK.frames("3:30"))
    assert after(10) == "3:30"


def on_air(script, frames, until):
    both = seats(("Fox", "Zerg", script), ("Owl", "Protoss", FORGE_EXPAND))
    cut = [replace(each, commands=[pair for pair in each.commands if pair[0] <= until]) for each in both]
    broadcast = Broadcast()
    broadcast.put_on(cp.read_game(BytesIO(replay_bytes(cut, frames))))
    return broadcast


@pytest.mark.parametrize("script", [HYDRA_BUST, TWO_HATCH_MUTA], ids=["hydra", "muta"])
@pytest.mark.parametrize("time", ["1:37", "2:55", "4:20", "5:30"])
def test_the_overlay_is_the_same_whatever_comes_later(script, time):
    frame = CLOCK.frames(time)
    whole, cut_short = on_air(script, 15_000, 15_000), on_air(script, frame + 30, frame)
    zerg, protoss = whole.standings(frame)
    assert zerg.lines and zerg.labels["plan"] and max(each.frame for each in zerg.lines) <= frame
    assert [zerg, protoss] == cut_short.standings(frame)


def test_the_overlay_outlasts_its_game():
    broadcast = on_air(TWO_HATCH_MUTA, 5000, 5000)
    assert broadcast.standings(6000) == broadcast.standings(60_000) != []


@pytest.mark.parametrize("race", ["Zerg", "Terran", "Protoss"])
def test_every_click_makes_a_note_that_the_engine_takes(race):
    faction = bundled.rulebook().catalog.factions[race]
    for items in pad.palette(faction).values():
        for item in items:
            for way, place in [(each, "anywhere") for each in (*pad.WAYS, "mine")] + [("there", "near me")]:
                [note] = pad.clicked([], item, way, place, 20_000)
                opponent = cp.Opponent(f"{race[0]}v{race[0]}", compiled=False)
                opponent.observe(note)
                assert opponent.observations or opponent.own or item.starts_with, note


def test_clicks_add_up_only_within_one_look():
    gateway = bundled.rulebook().catalog.factions["Protoss"].by_key["gateway"]
    notes = []
    for time in "3:00", "3:02", "3:02", "4:00":
        notes = pad.clicked(notes, gateway, "there", "his main", CLOCK.frames(time))
    assert notes == ["3 Gateway main@3:02", "Gateway main@4:00"]


def test_a_bad_note_costs_no_other():
    notes = pad.typed("12 hatch@1:50, spyre, lair;", CLOCK.frames("3:10"))
    found = pad.read_pad(cp.Opponent("ZvT", compiled=False), notes, 0)
    assert found.notes == ("12 hatch@1:50", "lair@3:10") and "spire" in found.refused["spyre@3:10"]
    assert found.advice.forecast.frame == CLOCK.frames("3:10")


def test_habits_are_of_every_matchup_where_a_race_is_not_known(library):
    def games(matchup):
        asked = bundled.rulebook().catalog.matchup(matchup, or_random=True)
        return pad.habits(library, "Example Zerg", asked)[1]

    assert games("Z") == games("R") == sum(map(games, ["ZvT", "ZvP", "ZvZ"])) > 0 == games("T")
