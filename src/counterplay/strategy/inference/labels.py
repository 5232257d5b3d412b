"""From evidence through the network to each label's probability, for anybody or for one known player."""

from counterplay.strategy.inference.bounds import allow, tighten
from counterplay.strategy.inference.inputs import describe, first_of_doubts, is_blank
from counterplay.strategy.inference.network import FIRST, LABELS, SECOND, SWAY, multiply
from counterplay.strategy.inference.structs import NEVER, Belief, Doubles, Tables

LOGIT_RANGE = 30.0
"""Only hard evidence may make a probability zero, so no logit lies further than this below the largest."""
TINY = 1e-30
DOUBT = 4.5
"""Taken off the logit of a label, or of a time, that a proper look speaks against.

The network learns how much more or less is right. Left to itself, it would disbelieve whatever is rare.
"""

GENERAL_GAMES = 6.0
"""The general model counts for as much as this many of a player's own games."""
FADING = 0.7
"""Each game leaves this much of the weight of his other labels. Only a habit that he breaks fades."""
RAREST = 1e-4


def exp(x: float) -> float:
    """For x from -60 to 0, as the 256th power of a series, since the C header needs no library."""
    x *= 1 / 256
    x = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    x = (x * x) * (x * x)
    x = (x * x) * (x * x)
    x = (x * x) * (x * x)
    return (x * x) * (x * x)


def activate(tables: Tables, layer: int, inputs: Doubles, outputs: Doubles, room: Doubles) -> None:
    multiply(tables.network, layer, inputs, outputs, room)
    for unit in range(tables.network.layers[layer].outputs):
        outputs[unit] = max(outputs[unit], 0.0)


def run_network(tables: Tables, belief: Belief, frame: float) -> None:
    describe(tables, belief, frame)
    activate(tables, FIRST, belief.inputs, belief.hidden, belief.room)
    activate(tables, SECOND, belief.hidden, belief.state, belief.room)


def softmax(tables: Tables, belief: Belief, tilt: Doubles, is_tilted: bool, odds: Doubles) -> None:
    """For each labelling, over the labels that are still possible."""
    for labelling in range(tables.labellings):
        start, stop = int(tables.first_labels[labelling]), int(tables.first_labels[labelling + 1])
        top, peak = -NEVER, 0.0
        for label in range(start, stop):
            top = max(top, belief.logits[label])
        for label in range(start, stop):
            odds[label] = exp(max(belief.logits[label] - top, -2 * LOGIT_RANGE)) * (
                tilt[label] if is_tilted else 1.0
            )
            peak = max(peak, odds[label])
        least, total = peak * exp(-LOGIT_RANGE), 0.0
        for label in range(start, stop):
            odds[label] = belief.possible[label] * max(odds[label], least)
            total += odds[label]
        for label in range(start, stop):
            odds[label] /= max(total, TINY)


def forecast(tables: Tables, belief: Belief, tilt: Doubles, is_tilted: bool) -> None:
    """Work out the labels, and the state from which timings are read.

    `tilt` is how much likelier each label is of this player than of anybody.
    """
    tighten(tables, belief)
    allow(tables, belief, belief.earliest, belief.possible)
    # Time alone tells nothing of a label: it stays the matchup's prior.
    blank = is_blank(tables, belief)
    run_network(tables, belief, 0.0 if blank else belief.frame)
    multiply(tables.network, LABELS, belief.state, belief.logits, belief.room)
    doubts, is_doubted = belief.inputs[first_of_doubts(tables) :], False
    for label in range(tables.labels if tables.grades_doubts else 0):
        is_doubted = is_doubted or doubts[label] > 0
    if is_doubted:
        softmax(tables, belief, tilt, False, belief.shift)
    for label in range(tables.labels if tables.reads_all_evidence else 0):
        belief.logits[label] -= DOUBT * doubts[label]
    if blank:
        run_network(tables, belief, belief.frame)
    softmax(tables, belief, tilt, is_tilted, belief.odds)
    if is_tilted and not is_doubted:
        softmax(tables, belief, tilt, False, belief.shift)
    # What his habits and the doubts shift among the labels reaches the timings through the state.
    if is_tilted or is_doubted:
        for label in range(tables.labels):
            belief.shift[label] = belief.odds[label] - belief.shift[label]
        multiply(tables.network, SWAY, belief.shift, belief.hidden, belief.room)
        for unit in range(tables.network.layers[SWAY].outputs):
            belief.state[unit] *= belief.hidden[unit]
    for row in range(tables.rows):
        belief.has_mass[row] = 0


def with_game(games: float, share: float) -> float:
    """A label's weight in a player's history, after one more game that had this share in it."""
    return games * (FADING + (1 - FADING) * share) + share


def tilt_of(games: float, general: float) -> float:
    """By Bayes' rule, this factor swaps the general prior for his own, shrunk towards it."""
    return 1 + games / (GENERAL_GAMES * max(general, RAREST))
