"""The headline threat: of all that a player often hits with, what comes the earliest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from counterplay.broodwar.naming import shown_labels
from counterplay.dossier.aggression import Aggression
from counterplay.dossier.habits import Share
from counterplay.dossier.timings import USUAL_SHARE, Spread, Threat
from counterplay.library.timelines import Course
from counterplay.strategy.game.catalog import Faction
from counterplay.strategy.game.item import Item


@dataclass(frozen=True, slots=True)
class EarliestDanger:
    item: str
    """The key of the unit or the research."""
    army: dict[str, int] | None
    """An attack's units, and then the frames are of their arrival. Otherwise they are of being ready."""
    share: Share
    own: Spread


def earliest_danger(
    games: Sequence[Course], faction: Faction, threats: Sequence[Threat], aggression: Aggression | None
) -> EarliestDanger | None:
    """Of what is cloaked, flies or drops, the units that his plans are named for, and his strong attacks."""
    dangers = [EarliestDanger(each.usually, None, each.share, each.own) for each in threats if each.own]
    dangers += _planned_units(games, faction)
    if strong := aggression and aggression.strong:
        dangers.append(EarliestDanger(next(iter(strong.units)), strong.units, strong.share, strong.own))
    often = (each for each in dangers if each.share.value >= USUAL_SHARE)
    return min(often, key=lambda each: each.own.median, default=None)


def _planned_units(games: Sequence[Course], faction: Faction) -> Iterator[EarliestDanger]:
    """Hydralisks are a danger in `3 hatch hydra`, though they neither fly nor hide."""
    ready: defaultdict[Item, list[int]] = defaultdict(list)
    for game in games:
        first = (game.timeline.starts or game.timeline).first
        for word in (shown_labels(game.labels).get("plan") or "").split():
            # `zerglings` is what is left when he chose no tech, and is no plan to attack with them.
            if (
                (item := faction.find(word))
                and item.kind == "unit"
                and item.key in first
                and item.key != "zergling"
            ):
                ready[item].append(first[item.key] + item.build_frames)
    for item, frames in ready.items():
        if spread := Spread.of(np.array(frames, float)):
            yield EarliestDanger(item.key, None, Share.of(len(frames), len(games)), spread)
