import json
import math
import random
from types import SimpleNamespace

import pytest
from soccer_live.recordings import FUZZ_INPUTS, TEAMS, mutated, received

from counterplay.soccer import ActionPredictor, Mover, Player
from counterplay.soccer.live.following import follow
from counterplay.soccer.live.messages import Body, Call, Refusal, Substitution, Think, Welcome, Who, parse
from counterplay.soccer.live.perception import Perception
from counterplay.soccer.live.watcher import Watcher

BODY = (
    "(sense_body 248 (view_mode high narrow) (stamina 7945 0.9 130479) (speed 0.07 16) (head_angle -7)"
    " (kick 0) (dash 211) (turn 24) (say 0) (turn_neck 247) (catch 0) (move 1) (change_view 1)"
    " (change_focus 247) (arm (movable 0) (expires 0) (target 0 0) (count 0)) (focus (target none) (count 0))"
    " (tackle (expires 3) (count 1)) (collision (ball) (player)) (foul (charged 0) (card none))"
    " (focus_point 4.74 -2))"
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(init r 1 before_kick_off)", Welcome("r", 1, "before_kick_off")),
        ("(init l ok)", Welcome("l", None, None)),
        ("(init ok)", Welcome(None, None, None)),
        ("(think)", Think()),
        ("(error no_more_team)", Refusal("no_more_team")),
        ("(hear 24 referee play_on)", Call(24, "play_on")),
        ("(hear referee 24 play_on)", Call(24, "play_on")),
        ("(change_player_type 10)", Substitution(None, 10, None)),
        ("(change_player_type 10 9)", Substitution(None, 10, 9)),
        ("(change_player_type 2027 10 9)", Substitution("2027", 10, 9)),
        (BODY, Body(248, True, 7945, 0.9, 0.07, 16, -7, True, True, 4.74, -2)),
    ],
)
def test_a_message_is_read(text, message):
    assert parse(text) == message


def test_a_see_has_every_form_of_player():
    see = parse(
        "(see 5 ((f p r c) 26 0 0 0) ((F) 1.5 100) ((b) 5.4 5 0.648 -3)"
        ' ((p "a_b" 10 goalie) 4.5 0 0.09 -0.4 -2 63 k)'
        ' ((p "a_b") 30 2 45 t) ((p) 60 3) ((P) 2 170) ((l r) 42.5 90))'
    )
    assert (see.cycle, see.flags, see.lines) == (5, [("f p r c", 26, 0)], [("l r", 42.5, 90)])
    assert see.ball[:4] == (5.4, 5, 0.648, -3)
    nobody = Who(None, None, False, False)
    assert [who for who, _ in see.players] == [
        Who("a_b", 10, True, False),
        Who("a_b", None, False, True),
        nobody,
        nobody,
    ]
    assert see.players[0][1] == (4.5, 0, 0.09, -0.4, -2, 63)
    assert math.isnan(see.players[1][1].distance_change)  # The 45 is where he points.


def test_a_coach_reads_tiny_numbers_and_cards():
    see = parse('(see_global 7 ((g r) 52.5 0) ((b) 1 2 -1.63914e-40 0) ((p "A" 3) 4 5 0.1 0 -92 90 12 f y))')
    assert see.ball == Mover(1, 2, -1.63914e-40, 0)
    assert see.players == [(Who("A", 3, False, True), Player(4, 5, 0.1, 0, -92, 90))]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "(",
        '(hear 3 12 opp ") (hear 3 referee time_over")',
        '(hear 3 (p "A" 2) "(think)")',
        "(see 5 ((b) 5.4 5 0.648",
        "(see 5 ((b) nan 5))",
        "(see 5 ((b) 1e999 5))",
        "(see 5 ((b) -1 5))",
        "(see_global 7 ((g r) 52.5 0))",
        "(init l 12 play_on)",
        "(see 5" + " ((b) 1 2)" * 6000,
        "(server_param " + "(a " * 20000,
        BODY[:-9],
    ],
    ids=lambda text: text[:30],
)
def test_said_text_and_malformed_datagrams_are_no_message(text):
    assert parse(text) is None


@pytest.mark.parametrize("name", TEAMS)
def test_every_real_view_is_read(name):
    seen = [
        text for text in received(name) if text.startswith(("(see", "(sense_body", "(server_p", "(player_t"))
    ]
    assert len(seen) > 80
    assert None not in map(parse, seen)


@pytest.mark.parametrize("name", ["focus", "coach"])
def test_fuzzed_traffic_raises_nothing_and_gives_finite_forecasts(name):
    rng, damaged, forecasts = random.Random(1), 0, 0
    while damaged < FUZZ_INPUTS / 2:
        perception, watcher = Perception(TEAMS[name]), Watcher(ActionPredictor(), "l")
        client = SimpleNamespace(perception=perception, act=lambda *_, **__: None)
        for text in received(name):
            if text != "(think)" and rng.random() < 0.3:
                damaged, text = damaged + 1, mutated(text, rng)
            if view := perception.take(parse(text)):
                follow(client, view)
                if forecast := watcher.take(view):
                    json.dumps(forecast.to_dict(), allow_nan=False)
                    forecasts += 1
    assert forecasts > 0
