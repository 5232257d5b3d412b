"""The page of `review`: one game from either side, on a map under a time slider."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from counterplay.broodwar import CLOCK, bundled
from counterplay.broodwar.game import Player
from counterplay.broodwar.naming import shown_labels
from counterplay.broodwar.playback.results import Track
from counterplay.broodwar.replay.terrain import TILE_PIXELS
from counterplay.report.charts import Axis, Mark
from counterplay.report.forecast import label_plot
from counterplay.report.page import render
from counterplay.review import Review
from counterplay.review import wording as say
from counterplay.review.scouting import OPENING_FRAMES, first_seen

STEP_FRAMES = 5000 / (CLOCK.frame_ms or 1)
"""The slider moves by five seconds."""
_TRAIL_STEPS = 3


def review_page(reviews: Sequence[Review], first: Player | None = None) -> str:
    """`reviews` are those of one game. The page opens from the side of `first`."""
    return render("review.html", **review_values(reviews, first))


def review_values(reviews: Sequence[Review], first: Player | None = None) -> dict[str, Any]:
    """What `review.html` is filled with, and any template that extends it."""
    until = max(each.until for each in reviews)
    frames = [round(count * STEP_FRAMES) for count in range(step_of(until) + 1)]
    tracks = [each.player.playback.tracks if each.player.playback else () for each in reviews]
    return {
        "game": reviews[0].game,
        "reviews": reviews,
        "first": next((view for view, each in enumerate(reviews) if each.player is first), 0),
        "sides": [_side(each, view, reviews) for view, each in enumerate(reviews)],
        "axis": Axis.of_time(CLOCK, high=max(until, 1)),
        "times": [[frame, CLOCK.text(min(frame, until))] for frame in frames],
        "units": [_units(each, frames) for each in tracks],
        "say": say,
        "shown_labels": shown_labels,
        "step_of": step_of,
        "opening_frame": _opening_frame,
        "tile": TILE_PIXELS,
    }


def step_of(frame: int) -> int:
    """The slider's first step at which a frame has come."""
    return math.ceil((frame - 0.5) / STEP_FRAMES)


def _opening_frame(review: Review) -> int:
    """The page opens once the player has seen something. As his first scout arrives, he has not."""
    frames = [each.frame for each in review.reads if each.news] or [each.frame for each in review.moments]
    return frames[0] if frames else review.until // 2


def _side(review: Review, view: int, reviews: Sequence[Review]) -> dict[str, Any]:
    rival = next((place for place, each in enumerate(reviews) if each.player is review.opponent), None)
    early = [each for each in review.reads if each.frame <= OPENING_FRAMES]
    return {
        "rival": rival,
        "buildings": _buildings(review.player, None if rival is None else reviews[rival]),
        "events": _events(review, view, rival or 0),
        "plots": {
            name: label_plot(
                {each.frame: each.labels[name] for each in early if name in say.labellings(each)},
                played,
                Axis.of_time(CLOCK),
                in_steps=True,  # A slope would rise before the sighting that causes it.
            )
            for name, played in review.truth.items()
        },
    }


def _buildings(owner: Player, watcher: Review | None) -> list[dict[str, Any]]:
    """In tiles. A morphed building covers the one that it was."""
    items, found = bundled.rulebook().catalog.factions[owner.race].by_key, []
    for step in owner.steps:
        if items[step.item].kind == "building" and step.at:
            shape = items[step.item]
            while shape.counts_as:
                shape = items[shape.counts_as]
            seen = first_seen(step, watcher.saw) if watcher else None
            found.append({"step": step, "size": shape.game["tiles"], "seen": seen})
    return found


def _events(review: Review, view: int, rival: int) -> dict[str, list[Mark]]:
    """The game's strips. Each mark takes the slider to its time."""

    def mark(shape: Any, frame: int, end: int | None, colour: int, text: str) -> Mark:
        return Mark(shape, frame, end, colour, f"{CLOCK.text(frame)}\n{text}", f"#at={step_of(frame)}")

    return {
        "your scouts": [
            mark("box", each.frame, each.until, view, f"{say.scout(each)} in his {each.place}")
            for each in review.looks
        ],
        "you saw": [
            mark("dot", each.frame, None, view, say.sights(each.news, each.absent))
            for each in review.reads
            if each.is_scouted
        ],
        "you missed": [
            mark(
                "ring", each.frame, None, rival, f"{say.name(each.item, each.copy)}, {say.fate(review, each)}"
            )
            for each in review.missed
        ],
        "his attacks": [
            mark("diamond", each.frame, None, rival, say.attack(each)) for each in review.attacked
        ],
        "your attacks": [
            mark("diamond", each.frame, None, view, say.attack(each)) for each in review.attacks
        ],
    }


def _units(tracks: Sequence[Track], frames: Sequence[int]) -> list[list[str]]:
    """For each frame, two SVG paths in tiles: a dot for each fighter, and a short trail for each scout."""
    paths: list[dict[str, set[str]]] = [{"army": set(), "scout": set()} for _ in frames]
    for track in tracks:
        times, *axes = np.transpose(track.points)
        begin, end = np.searchsorted(frames, [times[0], times[-1] + STEP_FRAMES]).tolist()
        tiles = (np.interp(frames[begin:end], times, axis / TILE_PIXELS).round().astype(int) for axis in axes)
        spots = [f"{x} {y}" for x, y in zip(*(each.tolist() for each in tiles), strict=True)]
        trail = _TRAIL_STEPS if track.role == "scout" else 0
        for step in range(len(spots)):
            way = spots[max(step - trail, 0) : step + 1]
            paths[begin + step][track.role].add(f"M{' '.join(reversed(way))}")
    return [["".join(f"{way}h0" for way in sorted(ways)) for ways in each.values()] for each in paths]
