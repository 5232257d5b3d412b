"""Timings: each order falls in one of some bins in the past, some ahead, or "later or never".

The bins stretch to fit what the evidence allows. The future ones start at the first frame that the tech tree
permits, so the rush of Spires at the moment when a Lair finishes always falls in the same narrow bins. An
order at frame n lies in (n - 1, n], so that a game of a few turns is as exact as one of frames.
"""

from counterplay.strategy.inference.inputs import describe_directly
from counterplay.strategy.inference.labels import DOUBT, LOGIT_RANGE, TINY, exp
from counterplay.strategy.inference.network import TIMINGS, multiply
from counterplay.strategy.inference.structs import NEVER, NONE, Belief, Doubles, Tables

PAST_EDGES = (0.0, 0.45, 0.7, 0.85, 0.95, 1.0)
FUTURE_EDGES = (
    0.0,
    0.008,
    0.02,
    0.035,
    0.05,
    0.07,
    0.09,
    0.115,
    0.145,
    0.18,
    0.23,
    0.29,
    0.37,
    0.47,
    0.6,
    0.78,
    1.0,
)
PAST_BINS, FUTURE_BINS = len(PAST_EDGES) - 1, len(FUTURE_EDGES) - 1
BINS = PAST_BINS + FUTURE_BINS + 1

# A curve is the frames at the bins' edges, the probability reached at each, and then the hard bounds.
KNOTS = BINS + 1
CURVE_EARLIEST, CURVE_LATEST, CURVE_SIZE = range(2 * KNOTS, 2 * KNOTS + 3)

LOW, HIGH = 0.1, 0.9
"""The quantiles between which a range runs."""
PROBABILITY, ALREADY, KNOWN, EARLIEST, LOW_FRAME, MEDIAN_FRAME, HIGH_FRAME, FIGURES = range(8)
"""The places in the summary of a timing."""


def doubted_bins(tables: Tables, belief: Belief, row: int) -> float:
    """In how many of its first bins an order can lie only if a proper look erred."""
    earliest, until, now = float(belief.earliest[row]), float(belief.believed[row]), belief.frame
    if until <= earliest or belief.latest[row] < NEVER:
        return 0.0
    if until <= now:
        share, at = (until - earliest) / (now - earliest), 0
        while PAST_EDGES[at + 1] < share:
            at += 1
        return at + (share - PAST_EDGES[at]) / (PAST_EDGES[at + 1] - PAST_EDGES[at])
    start = max(earliest, now)
    share, at = (until - start) / max(now + tables.horizon - start, until - start), 0
    while FUTURE_EDGES[at + 1] < share:
        at += 1
    return PAST_BINS + at + (share - FUTURE_EDGES[at]) / (FUTURE_EDGES[at + 1] - FUTURE_EDGES[at])


def weigh_bins(tables: Tables, belief: Belief, row: int) -> None:
    """The network's own odds for a row, added up over the past bins, and again over those ahead."""
    if belief.has_mass[row] > 0:
        return
    logits, mass, first = belief.logits, belief.mass, row * BINS
    describe_directly(tables, belief, row, belief.state[tables.state_units :])
    multiply(tables.network, TIMINGS + row, belief.state, logits, belief.room)
    is_unseen, may_be_past = belief.latest[row] == NEVER, belief.earliest[row] <= belief.frame
    may_be_ahead = is_unseen and belief.earliest[row] - 1 < belief.frame + tables.horizon
    top, past, ahead, doubted = -NEVER, 0.0, 0.0, doubted_bins(tables, belief, row)
    for at in range(BINS):
        logits[at] -= DOUBT * min(max(doubted - at, 0.0), 1.0)
        top = max(top, logits[at])
    for at in range(BINS):
        logits[at] = exp(max(logits[at] - top, -LOGIT_RANGE))
    for at in range(PAST_BINS):
        past += logits[at] * may_be_past
        mass[first + at] = past
    for at in range(PAST_BINS, BINS - 1):
        ahead += logits[at] * may_be_ahead
        mass[first + at] = ahead
    share = 1 / (past + ahead + logits[BINS - 1] * is_unseen + TINY)
    for at in range(BINS - 1):
        mass[first + at] *= share
    belief.has_mass[row] = 1


def draw(tables: Tables, belief: Belief, row: int, is_ready: bool, curve: Doubles) -> None:
    """The curve of a row's order, or of when it is finished. A row that is NONE is never ordered."""
    if row == NONE:
        for knot in range(KNOTS):
            curve[knot], curve[KNOTS + knot] = knot, 0
        curve[CURVE_EARLIEST], curve[CURVE_LATEST] = NEVER, NEVER
        return
    row = tables.items[row].timed_as
    earliest, latest, mass, now = belief.earliest[row], belief.latest[row], belief.mass, belief.frame
    already, in_all = 1.0 if earliest <= now else 0.0, 1.0
    rebuilt = 0.0
    weigh_bins(tables, belief, row)
    for rank in range(tables.items[row].needs if latest == NEVER else 0):
        need = tables.needs[row * tables.depth + rank]
        needed, lead = tables.items[need.row].timed_as, need.lead
        # What needs a destroyed building waits for a new one, unless it was ordered before the loss.
        lost = belief.given.lost[needed]
        if lost > -NEVER and lead > 0 and lead == tables.items[needed].build_frames:
            rebuilt = max(rebuilt, lost + lead)
            if earliest > lost:
                earliest = max(earliest, rebuilt)
                already = already if earliest <= now else 0.0
        # Each item has a head of its own, so nothing else keeps a Mutalisk from being likelier than a Spire.
        if tables.items[needed].is_timed and belief.latest[needed] == NEVER:
            weigh_bins(tables, belief, needed)
            already = min(already, mass[needed * BINS + PAST_BINS - 1])
            in_all = min(in_all, mass[needed * BINS + PAST_BINS - 1] + mass[needed * BINS + BINS - 2])

    delay, first = tables.items[row].build_frames if is_ready else 0, row * BINS
    stop = min(latest, now)
    start, scale = min(earliest - 1, stop), already / (mass[first + PAST_BINS - 1] + TINY)
    for edge in range(PAST_BINS + 1):
        curve[edge] = start + PAST_EDGES[edge] * (stop - start) + delay
        curve[KNOTS + edge] = min(mass[first + edge - 1] * scale, already) if edge > 0 else 0.0
    curve[KNOTS + PAST_BINS] = already
    start = max(earliest - 1, rebuilt - 1, now)
    stop, scale = (
        max(start, now + tables.horizon),
        max(in_all - already, 0.0) / (mass[first + BINS - 2] + TINY),
    )
    for edge in range(FUTURE_BINS + 1):
        knot = PAST_BINS + 1 + edge
        curve[knot] = start + FUTURE_EDGES[edge] * (stop - start) + delay
        curve[KNOTS + knot] = min(already + mass[first + knot - 2] * scale, 1.0) if edge > 0 else already
    curve[CURVE_EARLIEST], curve[CURVE_LATEST] = earliest + delay, latest + delay


def probability_by(curves: Doubles, parts: int, frame: float) -> float:
    """That the order is no later than a frame. Several parts, one for each faction, are equally likely."""
    total = 0.0
    for start in range(0, parts * CURVE_SIZE, CURVE_SIZE):
        at = start
        while at < start + KNOTS and curves[at] <= frame:
            at += 1
        if at == start + KNOTS:
            total += curves[at + KNOTS - 1]
        elif at > start:
            before, after = curves[at + KNOTS - 1], curves[at + KNOTS]
            total += min(
                before + (after - before) * (frame - curves[at - 1]) / (curves[at] - curves[at - 1]), after
            )
    return total / parts


def quantile(curves: Doubles, parts: int, q: float) -> int:
    """The first frame by which a share `q` of the orders up to the horizon has come; NONE if none can."""
    low, high, total = NONE, NONE, 0.0
    for start in range(0, parts * CURVE_SIZE, CURVE_SIZE):
        at, in_all = start + KNOTS, curves[start + 2 * KNOTS - 1]
        wanted = (min(q, 1.0) if q > 1e-9 else 1e-9) * in_all
        total += in_all / parts
        if wanted > 0:
            while curves[at] < wanted:
                at += 1
            since, until = curves[at - KNOTS - 1], curves[at - KNOTS]
            moment = min(
                since + (until - since) * (wanted - curves[at - 1]) / (curves[at] - curves[at - 1]), until
            )
            frame = max(int(moment) + int(int(moment) < moment), int(since + 1))
            low, high = frame if high == NONE else min(low, frame), max(high, frame)
    # That of several parts together lies between their own.
    while low < high:
        middle = low + (high - low) // 2
        if probability_by(curves, parts, float(middle)) < q * total:
            low = middle + 1
        else:
            high = middle
    return high


def summarise(curves: Doubles, parts: int, now: float, figures: Doubles) -> None:
    earliest, latest = NEVER, 0.0
    for start in range(0, parts * CURVE_SIZE, CURVE_SIZE):
        earliest, latest = (
            min(earliest, curves[start + CURVE_EARLIEST]),
            max(latest, curves[start + CURVE_LATEST]),
        )
    figures[PROBABILITY], figures[ALREADY] = (
        probability_by(curves, parts, NEVER),
        probability_by(curves, parts, now),
    )
    figures[KNOWN], figures[EARLIEST] = latest <= now, earliest if earliest < NEVER else NONE
    figures[LOW_FRAME], figures[HIGH_FRAME] = quantile(curves, parts, LOW), quantile(curves, parts, HIGH)
    figures[MEDIAN_FRAME] = quantile(curves, parts, 0.5)
