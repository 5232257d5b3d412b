from counterplay.broodwar import bundled
from counterplay.strategy.inference.reports import ABSENT, GLANCED, SEEN
from counterplay.strategy.inference.structs import MAIN, NATURAL, NONE
from counterplay.strategy.real_fog import reports_of
from counterplay.strategy.starts import Spotted


def test_looks_at_a_whole_place_are_reported_and_unknown_items_are_not():
    zerg = bundled.rulebook().catalog.faction("Zerg")
    spotted = [
        Spotted(2000, "spawning_pool", "main", 0.5, 7),
        Spotted(2100, None, "main", None, 0),
        Spotted(2200, None, "natural", None, 0, is_glance=True),
        Spotted(2300, "no_such_item", "main", None, 8),
    ]
    assert reports_of(spotted, zerg)[:, [0, 1, 2, 5]].tolist() == [
        [SEEN, zerg.row["spawning_pool"], 2000, MAIN],
        [ABSENT, NONE, 2100, MAIN],
        [GLANCED, NONE, 2200, NATURAL],
    ]
