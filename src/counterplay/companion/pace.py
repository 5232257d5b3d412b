"""One game's timings, against those of the same player's wins."""

from collections.abc import Sequence
from dataclasses import dataclass

from counterplay.broodwar import bundled
from counterplay.broodwar.game import Player
from counterplay.dossier.timings import Spread, item_frames
from counterplay.library.conditions import Clause, all_of, one_of
from counterplay.library.index import Index
from counterplay.strategy.game.item import Item

FEWEST_WINS, LATEST_WINS = 3, 50
MOST_STEPS = 16
NOTICEABLE_FRAMES = 240


@dataclass(frozen=True, slots=True)
class Milestone:
    """Something that he begins in most of those wins."""

    item: Item
    frame: int | None
    """When he began it in this game. None if he never did, although the game lasted."""
    wins: Spread

    @property
    def delay(self) -> int | None:
        """How many frames after his median. None unless it is ten seconds, and outside his usual range."""
        if self.frame is None or self.wins.low <= self.frame <= self.wins.high:
            return None
        delay = self.frame - self.wins.median
        return delay if abs(delay) >= NOTICEABLE_FRAMES else None


@dataclass(frozen=True, slots=True)
class Pace:
    wins: int
    """How many he is compared with. With fewer than `FEWEST_WINS`, there are no milestones."""
    labels: dict[str, str]
    """What those wins share with this game, by labelling."""
    milestones: tuple[Milestone, ...]


def pace(index: Index, game_id: str, player: Player, names: Sequence[str]) -> Pace:
    """Against his other wins in the matchup: those with the same build and plan, if there are enough.

    `names` are all of his, letter for letter.
    """
    his = [one_of("name", names), one_of("matchup", [player.matchup]), Clause("won AND id != ?", (game_id,))]
    wins = index.courses(all_of(his), latest=4 * LATEST_WINS)
    for shared in ("build", "plan"), ("build",), ():
        labels = {name: label for name in shared if (label := player.labels[name])}
        alike = [each.timeline for each in wins if labels.items() <= each.labels.items()][-LATEST_WINS:]
        if len(alike) >= FEWEST_WINS:
            break
    else:
        return Pace(len(wins), {}, ())

    catalog, timeline = bundled.rulebook().catalog, player.timeline
    faction, first = catalog.factions[player.race], (timeline.starts or timeline).first
    milestones = []
    for key, frames in item_frames(alike, faction).items():
        item, in_time = faction.by_key[key], frames[frames <= catalog.horizon]
        spread = Spread.of(in_time) if _is_notable(item) and 2 * len(in_time) > len(alike) else None
        if spread and (key in first or spread.high < timeline.last_frame):
            milestones.append(Milestone(item, first.get(key), spread))
    return Pace(len(alike), labels, tuple(sorted(milestones, key=lambda each: each.wins.median)[:MOST_STEPS]))


def _is_notable(item: Item) -> bool:
    """An expansion would only repeat its hall, and a count of units the first of them."""
    return item.kind in ("building", "upgrade", "unit") and not (item.minor or item.of or item.played)
