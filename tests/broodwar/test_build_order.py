import struct

import pytest
from broodwar.support_replays import player

from counterplay.broodwar.replay.writer import build, order, tile

X, Y = tile(0, "main")


def select(unit):
    return struct.pack("<BBH", 0x09, 1, unit)


def land(name, at):
    command = order("Terran", name, at)
    return command[:1] + b"\x47" + command[2:]


def first(race, *commands):
    worker = build(0, race, {"Zerg": "0:01 drone", "Terran": "0:01 scv", "Protoss": "0:01 probe"}[race])
    return player(race, [*worker, *commands]).timeline.first


def test_clicks_on_overlapping_tiles_are_one_building():
    sites = {2000: (20, 20), 2010: (20, 20), 2030: (23, 22), 4000: (30, 20)}
    made = first("Protoss", *((frame, order("Protoss", "gateway", at)) for frame, at in sites.items()))
    assert (made["gateway"], made["gateway#2"], "gateway#3" in made) == (2000, 4000, False)


@pytest.mark.parametrize(("second_drone", "hatcheries"), [(7, 2), (8, 3)])
def test_one_drone_makes_one_hatchery(second_drone, hatcheries):
    made = first(
        "Zerg",
        (2290, select(7)),
        (2291, b"\x13\x00\x04"),
        (2300, order("Zerg", "hatchery", (20, 20))),
        (2400, select(99)),
        (2410, b"\x13\x01\x04" if second_drone == 7 else select(second_drone)),
        (2420, order("Zerg", "hatchery", tile(0, "natural"))),
    )
    assert 1 + sum(key.startswith("hatchery") for key in made) == hatcheries
    assert (made["hatchery#2"], made["expansion#1"]) == (2300, 2420)


@pytest.mark.parametrize(("frame", "two"), [(2000, False), (6000, True)])
def test_one_probe_makes_two_at_once_only_when_it_can_be_paid_for(frame, two):
    sites = (
        (frame, order("Protoss", "gateway", (20, 20))),
        (frame + 40, order("Protoss", "gateway", (30, 20))),
    )
    assert ("gateway#2" in first("Protoss", (1900, select(5)), *sites)) == two


def test_a_landing_is_no_new_building():
    made = first("Terran", (2000, order("Terran", "barracks", (20, 20))), (5000, land("barracks", (40, 20))))
    assert (made["barracks"], "barracks#2" in made) == (2000, False)


def test_a_floated_command_center_expands_when_it_lands_and_frees_its_site():
    inside = order("Terran", "cc", (X + 12, Y + 8))
    made = first("Terran", (5000, inside), (7500, land("cc", tile(0, "natural"))), (9000, inside))
    assert (made["command_center#2"], made["expansion#1"], made["command_center#3"]) == (5000, 7500, 9000)


def test_a_macro_hatchery_is_no_expansion():
    timeline = player(
        "Zerg", "0:01 drone, 1:40 hatchery, 3:00 hatchery natural, 5:00 hatchery third"
    ).timeline
    assert [timeline.first[f"expansion#{count}"] for count in (1, 2)] == [4286, 7143]
    assert (timeline.places["hatchery#2"], timeline.places["hatchery#3"]) == ("main", "natural")


def test_a_far_gateway_is_a_proxy_only_early():
    assert (
        player("Protoss", "0:01 probe, 0:50 pylon, 1:20 gateway proxy").timeline.first["proxy_gateway"]
        == 1905
    )
    assert (
        "proxy_gateway" not in player("Protoss", "0:01 probe, 0:50 pylon, 9:00 gateway proxy").timeline.first
    )


def test_the_next_level_waits_for_the_last_and_for_its_own_tech():
    text = "0:01 probe, 4:00 forge, 5:00 ground_weapons, 5:01 ground_weapons, 8:00 ground_weapons, "
    made = player("Protoss", text + "8:10 archives, 9:00 ground_weapons, 9:05 ground_weapons").timeline.first
    assert (made["ground_weapons"], made["ground_weapons#2"], "ground_weapons#3" in made) == (
        7143,
        12857,
        False,
    )


def test_an_archon_is_a_merge_without_a_unit_id():
    assert first("Protoss", (1200, order("Protoss", "pylon")), (15_000, b"\x2a"))["archon"] == 15_000
