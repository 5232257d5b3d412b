"""Views that name no observer, and so should be exact, as teams really send them."""

import pytest
from soccer_live import twin
from soccer_live.recordings import match, views

from counterplay.soccer.live.cases import CaseFinder


def kinds_in(seen):
    finder = CaseFinder("l")
    return {step.situation.cycle: step.action.kind for view in seen if (step := finder.take(view)[0])}


@pytest.mark.parametrize(("decimals", "share"), [(3, 1.0), (2, 0.98)])
def test_states_that_were_printed_with_fewer_decimals_teach_the_same(decimals, share):
    exact = twin.exact_views(match("focus"))
    true, found = kinds_in(exact), kinds_in(twin.rounded(exact, decimals))
    assert len(true.items() & found.items()) >= share * len(true) > 50


def test_a_players_vision_teaches_about_the_same_if_he_forgets_to_name_himself():
    named, unnamed = (
        kinds_in(twin.undisturbed(views("focus"))),
        kinds_in(twin.without_observer(views("focus"))),
    )
    assert len(named.items() & unnamed.items()) >= 0.97 * len(named) > 50
