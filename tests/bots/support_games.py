"""Random sequences of evidence, each told both to an `Opponent` and, as lines, to C's or Java's driver."""

from contextlib import suppress

from bots.support_header import PLACES

import counterplay as cp
from counterplay import bots
from counterplay.bots.bwapi import meanings
from counterplay.strategy.game.catalog import RANDOM, Matchup

VERBS = [*["seen", "absent"] * 3, "ordered", "missed", "count", "count", "supply", "destroyed", "cancelled"]


class RandomGame:
    def __init__(self, header, rng, matchup=None, history=None):
        self.header, self.rng, self.frame = header, rng, 0
        model, catalog = header.model, header.model.catalog
        factions = [*catalog.factions.values()]
        self.faction = catalog.factions[rng.choice([*model.weights])]
        own = RANDOM if rng.random() < 0.2 else self.faction
        matchup = catalog.matchup(matchup) if matchup else Matchup(own, rng.choice([*factions, None]))
        if matchup.faction is not RANDOM:
            self.faction = matchup.faction
        era = None if history or not catalog.eras else rng.choice([None, *catalog.eras])
        self.opponent = cp.Opponent(str(matchup), model=model, era=era, history=history, strict=False)
        sides = (
            factions.index(each) if each in factions else 99 for each in (matchup.faction, matchup.opponent)
        )
        self.lines = ["start {} {} {}".format(*sides, catalog.era_number(era))]
        self._ids = [key for key, found in meanings(catalog).items() if found[0].faction is self.faction]

    def play(self, steps):
        pace = self.header.model.catalog.horizon * self.rng.choice([0.1, 0.5, 1, 1, 2.5]) / max(steps, 1)
        for _ in range(steps):
            self.frame += round(self.rng.expovariate(1 / pace)) * (self.rng.random() < 0.9)
            luck = self.rng.random()
            if luck < 0.06:
                place, glance = self.rng.choice([1, 2]), self.rng.random() < 0.3
                self.opponent.looked(PLACES[place], self.frame, glance=glance)
                self.lines.append(f"{'glanced' if glance else 'looked'} {place} {self.frame}")
            elif luck < 0.12:
                self._mine()
            elif luck < 0.15 and self._ids:
                self._group()
            elif luck < 0.6 and self._ids:
                self._by_id()
            else:
                with suppress(cp.UsageError):  # Another faction's item, which C ignores.
                    self._by_name()
        return self

    def _item(self):
        """Mostly a building, and mostly one that the game allows by now."""
        faction, rng = self.faction, self.rng
        soonest = faction.prerequisites.earliest
        items = [*faction.by_key.values()]
        if rng.random() < 0.9:
            items = [each for each in items if each.is_given or soonest[faction.row[each.key]] <= self.frame]
        buildings = [each for each in items if each.kind == "building"]
        halls = [each for each in buildings if each.starts_with or each.counts_as]
        return rng.choice(rng.choice([items, items, buildings, buildings, halls]) or items or faction.items)

    def _by_id(self):
        rng, item, frame = self.rng, self._item(), self.frame
        kind, number, level = rng.choice(self._ids)
        if "id" in item.game and item.kind != "upgrade" and rng.random() < 0.85:
            kind, number = "unit", item.game["id"]
        if rng.random() < 0.1:
            number = rng.randrange(-2, 240)
        if kind == "unit" and rng.random() < 0.12:
            unit_id, completed, place = rng.randrange(12), rng.random() < 0.5, rng.randrange(4)
            self.lines.append(f"gone {number} {unit_id} {frame} {completed:d} {place}")
            bots.unit_destroyed(
                self.opponent, number, frame, unit_id=unit_id, completed=completed, where=PLACES[place]
            )
        elif kind == "unit":
            unit_id, hit_points = rng.randrange(-1, 12), rng.choice([0, *rng.sample(range(1600), 4)])
            completed, place = rng.random() < 0.5, rng.randrange(4)
            self.lines.append(f"unit {number} {unit_id} {frame} {hit_points} {completed:d} {place}")
            unit = {
                "unit_id": None if unit_id < 0 else unit_id,
                "hit_points": hit_points,
                "where": PLACES[place],
            }
            bots.see_unit(self.opponent, number, frame, completed=completed, **unit)
        elif kind == "upgrade":
            self.lines.append(f"upgrade {number} {level} {frame}")
            bots.see_upgrade(self.opponent, number, frame, level=level)
        else:
            self.lines.append(f"{kind} {number} {frame}")
            getattr(bots, f"see_{kind}")(self.opponent, number, frame)

    def _group(self):
        """Several of one unit, at my base or elsewhere."""
        units = [each for each in self.faction.items if each.walk and "id" in each.game]
        type_id, place = (
            self.rng.choice(units[: self.rng.choice([3, 20])]).game["id"],
            self.rng.choice([0, 3]),
        )
        for unit_id in self.rng.sample(range(100, 130), self.rng.randrange(9)):
            self.lines.append(f"unit {type_id} {unit_id} {self.frame} 0 1 {place}")
            bots.see_unit(self.opponent, type_id, self.frame, unit_id=unit_id, where=PLACES[place])

    def _mine(self):
        if faction := self.opponent.matchup.opponent:
            item = self.rng.choice([each for each in faction.by_key.values() if each.kind != "supply"][:60])
            if "id" in item.game and item.kind != "upgrade" and self.rng.random() < 0.5:
                count = self.rng.randrange(4)
                self.lines.append(f"my_unit {item.game['id']} {count} {self.frame}")
                bots.my_unit(self.opponent, item.game["id"], self.frame, count=count)
            else:
                self.lines.append(f"mine {self.header.items.index(item.key)} {self.frame}")
                self.opponent.mine(item.key, self.frame)

    def _by_name(self):
        rng, frame, place = self.rng, self.frame, self.rng.choice([0, 0, 1, 2, 3])
        key = rng.choice(self.header.items) if rng.random() < 0.05 else self._item().key
        item, verb = self.header.items.index(key), rng.choice(VERBS)
        if verb == "seen":
            unit_id, progress = (
                rng.choice([None, rng.randrange(12)]),
                rng.choice([None, 1, rng.random(), 0.5]),
            )
            told = (-1 if each is None else each for each in (item, unit_id, frame, place, progress))
            self.lines.append("seen {} {} {} {} |{}".format(*told))
            self.opponent.seen(key, frame, progress=progress, where=PLACES[place], unit_id=unit_id)
        elif verb in ("count", "supply"):
            number = rng.randrange(1, 20)
            self.lines.append(f"{verb} {item} {number} {frame} {place}")
            self.opponent.seen(key, frame, where=PLACES[place], **{verb: number})
        elif verb in ("destroyed", "cancelled"):
            unit_id = rng.choice([None, rng.randrange(12)])
            self.lines.append(f"{verb} {item} {-1 if unit_id is None else unit_id} {frame} {place}")
            self.opponent.destroyed(
                key, frame, where=PLACES[place], unit_id=unit_id, cancelled=verb == "cancelled"
            )
        else:
            self.lines.append(f"{verb} {item} {frame} {place}")
            if verb == "ordered":
                self.opponent.ordered(key, frame, where=PLACES[place])
            else:
                self.opponent.absent(key, frame, where=PLACES[place], glance=verb == "missed")
