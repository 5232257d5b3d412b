from broodwar.support_replays import EXAMPLE


def test_a_game_is_shown_with_its_winner_and_each_name_once(command):
    out = command("builds", EXAMPLE).out
    assert "11:00, 2025-06-15, won by Example Zerg" in out
    assert "12 hatch" in out
    assert "hatch first" not in out


def test_one_players_build_is_plain_text(command):
    lines = command("builds", EXAMPLE, "--player", "ZERG").out.splitlines()
    assert lines[0].startswith("Example Zerg (Zerg) against Example Terran: Made-up Valley")
    assert lines[1:5] == [
        "12 hatch, 3 hatch muta",
        "",
        "   9  0:54  Overlord",
        "  12  1:38  Hatchery (2nd base)",
    ]
    assert any(line.split()[0].endswith("?") for line in lines if line)


def test_an_unknown_player_is_answered_with_the_names(command):
    done = command("builds", EXAMPLE, "--player", "Nobody")
    assert (done.status, done.out) == (2, "")
    assert "Example Zerg, Example Terran" in done.err


def test_steps_have_workers_and_no_starting_units(command):
    (game,) = command("builds", EXAMPLE, "--json", "--player", "zerg").records
    (zerg,) = game["players"]
    assert (game["winner"], zerg["build"], zerg["plan"]) == ("Example Zerg", "12 hatch", "3 hatch muta")
    opening = [(step["supply"], step["item"]) for step in zerg["steps"][:6]]
    assert opening == [*((supply, "drone") for supply in range(4, 9)), (9, "overlord")]
    assert zerg["steps"][-1]["supply"] is None
