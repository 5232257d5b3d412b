"""The playback on made-up orders, each case with what the game would have done."""

import io
import random
import struct
from dataclasses import replace

import pytest
from broodwar.support_replays import EXAMPLE, read

import counterplay as cp
from benchmarks import playback_accuracy
from counterplay.broodwar import bundled
from counterplay.broodwar.playback import Entrant, play_back, running
from counterplay.broodwar.playback.kinds import kinds
from counterplay.broodwar.replay import writer
from counterplay.broodwar.replay.reader import read_replay
from counterplay.broodwar.replay.script import seats

# Tags count down with age, and a slot's second use is 2048 higher.
MINERALS, GEYSER, HALL, NEW = 3740, 3739, 3700, 3650
WORKERS = {"Zerg": [3693, 3694, 3695, 3696], "Terran": [3696, 3697, 3698, 3699]}
WORKERS["Protoss"] = WORKERS["Terran"]
OVERLORD, LARVAE = 3697, [3698, 3699, 3692]
CANCEL_BUILDING, CANCEL_MORPH, CANCEL_RESEARCH, UNQUEUE_LAST = b"\x18", b"\x19", b"\x31", b"\x20\xfe\x00"
HOME, ENEMY, ENEMY_NATURAL = writer.middle(0, "main"), writer.middle(1, "main"), writer.middle(1, "natural")
IDLE_ENEMY = writer.Seat("two", "Terran", writer.build(1, "Terran", "0:01 scv, 0:55 depot, 1:26 rax"))


def select(*tags):
    return struct.pack(f"<BB{len(tags)}H", 0x09, len(tags), *tags)


def click(at, target=0):
    return struct.pack("<B4Hx", 0x14, *at, target, 228)


def aim(at, order):
    return struct.pack("<B4HBx", 0x15, *at, 0, 228, order)


class Orders:
    """The first player's, after he has sent his workers to mine."""

    def __init__(self, race):
        self.race, self.commands, self.worker = race, [], WORKERS[race][0]
        self.give(2, WORKERS[race], click(writer.field(0, "main"), MINERALS))

    def give(self, frame, tags, command):
        self.commands += [(frame, select(*tags if isinstance(tags, list) else [tags])), (frame, command)]
        return self

    def make(self, frame, tags, name, tile=(14, 10)):
        return self.give(frame, tags, writer.order(self.race, name, tile))

    def side(self, frames=12_000, **options):
        players = [writer.Seat("one", self.race, self.commands), IDLE_ENEMY]
        replay = read_replay(io.BytesIO(writer.replay_bytes(players, frames, **options)))
        starts = replay.terrain.starts if replay.terrain else {}
        entrants = [Entrant((n,), seat.race, starts.get(n), frames) for n, seat in enumerate(players)]
        return play_back(replay, entrants)[0]


def of(side, item):
    return [step for step in side.steps if step.item == item]


def test_every_item_that_can_be_ordered_has_a_cost_and_a_row():
    for race, faction in bundled.rulebook().catalog.factions.items():
        ordered = {item.type for item in faction.by_key.values() if item.game}
        assert ordered == set(bundled.table("units")[race])
    assert len(set(kinds().by_id)) == len(kinds().keys)


def test_spam_makes_only_the_workers_that_money_and_supply_allow():
    orders = Orders("Terran")
    for frame in range(5, 4000, 7):
        orders.make(frame, HALL, "scv")
    made = of(orders.side(frames=6000), "scv")
    assert [step.supply for step in made] == [4, 5, 6, 7, 8, 9]
    assert made[0].frame == 5 and 310 < made[1].frame < 400
    assert made[5].frame - made[4].frame == 302, "the queue runs on by itself"


def test_a_worker_who_turns_up_was_made_although_the_money_seemed_short():
    orders = Orders("Protoss").make(5, HALL, "probe").make(150, HALL, "probe")
    assert len(of(orders.side(), "probe")) == 1
    for frame, tag in (320, NEW), (620, NEW - 1):
        orders.give(frame, tag, click(writer.field(0, "main"), MINERALS))
    assert [step.frame for step in of(orders.side(), "probe")] == [5, 307]


def test_a_unit_taken_from_the_queue_is_no_step():
    orders = Orders("Terran").make(1500, HALL, "scv").make(1510, HALL, "scv").give(1520, HALL, UNQUEUE_LAST)
    side = orders.side()
    assert [step.frame for step in of(side, "scv")] == [1500] and not side.cancelled


def test_a_larva_morphs_at_its_last_try_and_an_egg_holds_two_zerglings():
    orders = (
        Orders("Zerg").make(5, LARVAE, "drone").make(400, LARVAE[1:], "drone").make(2000, LARVAE[2], "ling")
    )
    steps = [(step.item, step.frame, step.supply) for step in orders.side().steps]
    assert steps == [("drone", 5, 4), ("drone", 400, 5), ("zergling", 2000, 6), ("zergling", 2000, 6)]


def test_a_drone_counts_until_it_is_a_building_and_again_after_a_gas_trick():
    orders = Orders("Zerg")
    orders.make(1000, orders.worker, "extractor", writer.geyser(0, "main")).make(1120, LARVAE[0], "drone")
    side = orders.give(1150, GEYSER, CANCEL_MORPH).make(1500, LARVAE[1], "overlord").side()
    assert [(step.supply, step.cancelled, step.purpose) for step in side.cancelled] == [
        (4, 1150, "gas trick")
    ]
    assert [(step.item, step.supply) for step in side.steps] == [("drone", 3), ("overlord", 5)]
    assert [step.item for step in side.steps_at(1140)] == ["extractor", "drone"]


def at_nine_of_nine():
    orders = Orders("Zerg")
    for number in range(5):
        orders.make(5 + 350 * number, NEW - number, "drone")
    return orders


def test_an_egg_at_the_supply_limit_shows_that_a_drone_on_its_way_has_built():
    orders = at_nine_of_nine().make(2000, WORKERS["Zerg"][0], "pool", (30, 10))
    assert of(orders.side(), "spawning_pool")[0].frame > 2030
    steps = orders.make(2030, NEW - 5, "drone").side().steps[5:]
    assert [(step.item, step.frame, step.supply) for step in steps] == [
        ("spawning_pool", 2029, 9),
        ("drone", 2030, 8),
    ]


def test_an_egg_at_the_supply_limit_shows_a_death_and_later_counts_follow():
    steps = at_nine_of_nine().make(3000, NEW - 5, "drone").make(3300, NEW - 6, "overlord").side().steps[4:]
    assert [(step.supply, step.doubtful) for step in steps] == [(8, False), (8, True), (9, True)]


@pytest.mark.parametrize("race, name", [("Zerg", "pool"), ("Terran", "rax"), ("Protoss", "forge")])
def test_a_site_that_is_placed_again_is_one_building(race, name):
    orders = Orders(race)
    side = orders.make(2000, orders.worker, name).make(2300, WORKERS[race][1], name, (15, 10)).side()
    assert [(step.ordered, step.copy) for step in side.steps] == [(2300, 1)]


def test_a_drone_that_is_sent_elsewhere_builds_nothing():
    orders = Orders("Zerg")
    orders.make(2000, orders.worker, "pool").give(2020, orders.worker, click(ENEMY))
    assert not orders.side().steps
    assert of(orders.make(3400, LARVAE[0], "ling").side(), "spawning_pool"), "unless Zerglings follow"


def test_a_probe_that_cannot_pay_for_two_buildings_has_changed_its_mind():
    orders = Orders("Protoss")
    orders.make(700, orders.worker, "forge").make(730, orders.worker, "gateway", (20, 10))
    assert [step.item for step in orders.side().steps] == ["gateway"]


def test_a_cancel_finds_its_building_by_the_age_of_the_tag():
    orders = Orders("Protoss")
    orders.make(2000, orders.worker, "nexus", writer.tile(0, "natural")).make(
        2700, WORKERS["Protoss"][1], "pylon"
    )
    orders.give(2500, NEW - 1, click(HOME)).give(2900, NEW, CANCEL_BUILDING)
    side = orders.side()
    assert [(step.item, step.place) for step in side.cancelled] == [("nexus", "natural")]
    assert [step.item for step in side.steps] == ["pylon"]


def test_a_research_begins_at_its_last_order_and_outlasts_a_morph():
    orders = Orders("Zerg").make(3000, HALL, "burrow").make(3010, HALL, "burrow").make(3200, HALL, "burrow")
    side = orders.make(5000, HALL, "lair").side()
    assert [(step.item, step.ordered) for step in side.steps] == [("burrowing", 3200), ("lair", 5000)]
    cancelled = Orders("Zerg").make(3000, HALL, "burrow").give(3300, HALL, CANCEL_RESEARCH).side().cancelled
    assert [(step.item, step.cancelled) for step in cancelled] == [("burrowing", 3300)]


def test_levels_of_an_upgrade_are_told_from_spam():
    orders = Orders("Terran")
    for frame in 3000, 3005, 7100, 7105:
        orders.make(frame, NEW, "infantry_weapons")
    assert [(step.copy, step.ordered) for step in orders.side().steps] == [(1, 3005), (2, 7105)]


def test_a_gas_steal_and_a_forward_building_are_marked():
    orders = Orders("Protoss")
    orders.give(900, orders.worker, click(ENEMY)).make(2200, orders.worker, "gas", writer.geyser(1, "main"))
    steps = orders.make(2900, orders.worker, "pylon", (60, 60)).side().steps
    assert [(step.place, step.purpose) for step in steps] == [("proxy", "gas steal"), ("proxy", None)]


def test_a_scout_sees_what_stands_when_it_has_walked_there():
    orders = Orders("Terran")
    side = orders.give(1500, orders.worker, click(ENEMY)).side()
    hall = next(sighting for sighting in side.saw if sighting.item == "command_center")
    assert 2450 < hall.frame < 2900 and (hall.place, hall.finished, hall.clicked) == ("main", True, False)
    assert [(look.place, look.by) for look in side.looks] == [("natural", "scv"), ("main", "scv")]
    assert side.looks[-1].until < 3200, "it is never heard of again"
    assert [(track.item, track.role, track.points[-1][1:]) for track in side.tracks] == [
        ("scv", "scout", ENEMY)
    ]
    assert not side.up_to(2000).saw and not side.attacks


def test_an_overlord_is_slow_and_a_scan_is_at_once():
    look = Orders("Zerg").give(10, OVERLORD, click(ENEMY)).side().looks[-1]
    assert look.by == "overlord" and 4900 < look.frame < 5300
    side = Orders("Terran").give(6000, NEW, aim(ENEMY, 139)).side()
    assert [(look.by, look.frame) for look in side.looks] == [("comsat_station", 6000)]
    assert "command_center" in {sighting.item for sighting in side.saw}


@pytest.mark.parametrize("race, is_seen", [("Terran", False), ("Zerg", True)])
def test_an_observer_is_seen_only_by_a_detector(race, is_seen):
    orders = Orders("Protoss").make(7000, NEW, "observer").give(8000, NEW - 1, click(ENEMY))
    worker = "scv" if race == "Terran" else "drone"
    enemy = writer.Seat("two", race, writer.build(1, race, f"0:01 {worker}"))
    game = read(writer.replay_bytes([writer.Seat("one", "Protoss", orders.commands), enemy], 12_000))
    assert game.players[0].playback.looks[-1].by == "observer"
    assert ("observer" in {each.item for each in game.players[1].playback.saw}) == is_seen


def test_a_click_proves_sight():
    orders = Orders("Terran")
    side = orders.give(1500, orders.worker, click(ENEMY, 3600)).side()
    assert [(s.item, s.frame) for s in side.saw if s.clicked] == [("command_center", 1500)]


def army(name, count):
    orders = Orders("Protoss")
    orders.make(600, orders.worker, "pylon")
    for number in range(count):
        orders.make(1200 + 1000 * number, NEW, name)
    return orders, [NEW - 1 - number for number in range(count)]


@pytest.mark.parametrize(
    "name, count, kind",
    [("zealot", 2, None), ("zealot", 3, "ground"), ("dark_templar", 1, "cloak"), ("corsair", 3, None)],
)
def test_an_attack_is_three_fighters_or_one_that_is_cloaked(name, count, kind):
    orders, tags = army(name, count)
    attacks = orders.give(6000, tags, click(ENEMY_NATURAL)).side().attacks
    assert [(a.place, a.units, a.kind) for a in attacks] == [("natural", {name: count}, kind)] * bool(kind)
    assert all(6500 < attack.frame < 7400 for attack in attacks)


def test_one_dropped_fighter_is_an_attack():
    orders, [reaver] = army("reaver", 1)
    shuttle = NEW - 5
    orders.make(4000, NEW, "shuttle").give(2400, reaver, click(HOME)).give(5000, shuttle, click(HOME))
    orders.give(5100, reaver, click(HOME, shuttle)).give(5300, shuttle, aim(ENEMY, 112))
    assert [(a.place, a.units, a.kind) for a in orders.side().attacks] == [("main", {"reaver": 1}, "drop")]


def test_a_tag_that_is_used_again_shows_a_death():
    orders = Orders("Terran")
    orders.give(1000, orders.worker, click(writer.middle(0, "natural"))).make(1100, HALL, "scv")
    orders.give(3000, orders.worker + 2048, click(HOME)).make(3200, WORKERS["Terran"][1], "depot")
    assert [(step.supply, step.doubtful) for step in orders.side().steps] == [(4, False), (4, True)]


def test_supply_stops_where_it_no_longer_holds():
    orders = Orders("Terran")
    for number, frame in enumerate((2000, 7000, 9500)):
        orders.make(frame, orders.worker, "depot", (14 + 4 * number, 10))
    assert [(s.supply, s.doubtful) for s in orders.side().steps] == [(4, False), (4, True), (None, False)]


def test_a_money_map_has_steps_without_supply_but_for_zerg():
    for race, name, supply in ("Terran", "depot", None), ("Zerg", "pool", 4):
        orders = Orders(race)
        side = orders.make(1000, orders.worker, name).side(minerals=50_000)
        assert [step.supply for step in side.steps] == [supply]
        assert ("money map" in "".join(side.missing)) == (supply is None)


def test_a_damaged_map_costs_only_what_needs_the_map():
    orders = Orders("Terran")
    side = (
        orders.make(1000, orders.worker, "depot").give(1800, orders.worker, click(ENEMY)).side(scenario=b"?")
    )
    assert [(step.supply, step.place) for step in side.steps] == [(4, "main")]
    assert side.natural is None and side.looks and "map is damaged" in side.missing[0]


def test_tags_that_make_no_sense_leave_a_build_without_supply_or_sight():
    rng = random.Random(0)
    one, two = seats(
        ("one", "Zerg", "9 0:54 overlord, 12 1:38 hatchery natural, 2:00 scout"),
        ("two", "Terran", "9 0:55 depot"),
    )
    one, two = (
        replace(
            seat,
            commands=[
                (at, select(rng.randrange(1, 65536)) if c[0] == 0x09 else c) for at, c in seat.commands
            ],
        )
        for seat in (one, two)
    )
    side = read(writer.replay_bytes([one, two], 6000)).players[0].playback
    assert [(step.supply, step.place) for step in of(side, "hatchery")] == [(None, "natural")]
    assert not side.has_sight and not side.saw and "make no sense" in side.missing[0]


def test_a_game_whose_commands_were_not_kept_says_so():
    replay = replace(read_replay(EXAMPLE), stream=None)
    side = play_back(replay, [Entrant((0,), "Zerg", HOME, 9000), Entrant((1,), "Terran", ENEMY, 9000)])[0]
    assert not side.steps and not side.has_sight and "not kept" in side.missing[0]


def test_a_team_game_has_builds_and_no_sight():
    script = "0:01 scv, 0:55 depot, 1:26 rax"
    players = [writer.Seat(f"p{n}", "Terran", writer.build(n, "Terran", script)) for n in range(4)]
    for player in read(writer.replay_bytes(players, 6000)).players:
        assert [step.item for step in player.playback.steps] == ["scv", "supply_depot", "barracks"]
        assert not player.playback.saw and "only for whole duels" in player.playback.missing[-1]


@pytest.mark.parametrize("name", ["009f753e2192", "001c03409bac"])
def test_plain_python_gives_what_the_compiled_kernels_give(shared, name, monkeypatch):
    monkeypatch.setattr(running, "_is_on_disk", lambda _: False)
    found = []
    for games in 0, 10:
        left = running.Patience(games - 1, seconds=100)
        monkeypatch.setattr(running, "patience", lambda left=left: left)
        sides = [player.playback for player in cp.read_game(shared / f"broodwar/replays/{name}.rep").players]
        found.append([(s.steps, s.cancelled, s.saw, s.looks, s.attacks, s.tracks) for s in sides])
        assert (left.seconds < 100) == bool(games)
    assert found[0] == found[1]


def test_a_probe_that_waited_long_in_the_queue_counts(shared):
    """We thought him too poor for it. His twelfth Probe is then selected before any later order allows."""
    protoss = cp.read_game(shared / "broodwar/replays/5fe2b52bc83e.rep").players[1]
    assert of(protoss.playback, "nexus")[0].supply == 12


def test_it_agrees_with_the_engines_record(shared):
    cases = playback_accuracy.collect(playback_accuracy.score_paired(shared / "broodwar", "tuning"))
    mean = {name: sum(values) / len(values) for name, values in cases.items()}
    assert mean["supply exact, buildings begun by 3:00"] > 0.92
    assert mean["supply within 1, from 3:00 to 5:00"] > 0.92
    assert mean["workers made by 5:00, mean error"] < 0.5
    assert mean["fighters made by 7:00, summed error"] < 1.2
    assert mean["whether a building had been seen"] > 0.87
