"""Numbers with 95% intervals that stay honest when a matchup is lopsided."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import product
from statistics import NormalDist, fmean, stdev, variance

from analysis.results import Estimate, Reading


def critical(comparisons: int = 1) -> float:
    """How many standard errors make all of this many intervals hold together, 95% of the time."""
    return NormalDist().inv_cdf(1 - 0.025 / max(comparisons, 1))


Z = critical()


def estimate(value: float, low: float, high: float) -> Estimate:
    return {"value": value, "low": low, "high": high}


def reading(value: float | None, low: float | None = None, high: float | None = None) -> Reading:
    return {"value": value, "low": low, "high": high}


def exactly(value: float) -> Estimate:
    return estimate(value, value, value)


def opposite(score: Estimate) -> Estimate:
    return estimate(1 - score["value"], 1 - score["high"], 1 - score["low"])


def reach(each: Estimate) -> float:
    """The further of the two bounds from the value."""
    return max(each["value"] - each["low"], each["high"] - each["value"])


def wilson(events: float, trials: float, z: float = Z) -> Estimate:
    spread, padded = events * (trials - events), trials + z * z
    centre = (events + z * z / 2) / padded
    half = z * math.sqrt((spread if spread > 0 else 0) / trials + z * z / 4) / padded
    low = centre - half if events > 0 and centre > half else 0.0
    high = centre + half if events < trials and centre + half < 1 else 1.0
    return {"value": events / trials, "low": low, "high": high}


def score(counts: Sequence[int], worth: Sequence[float], z: float = Z) -> Estimate:
    """The mean of outcomes worth 0, a half or 1: Tango's score interval, continuity-corrected.

    The correction costs nothing at ordinary counts. Without it, coverage falls to 92% and below
    where about one win is expected.
    """
    # Python is much quicker where both operands are floats, and a table has thousands of these.
    battles = float(sum(counts))
    wins, losses = (
        float(sum(n for n, each in zip(counts, worth, strict=True) if each == w)) for w in (1, 0)
    )

    ahead, twice = wins - losses, 2 * battles
    slope, spread = twice - ahead, 8 * battles * losses

    def bound(outside: float) -> float:
        inside = ahead / battles
        for _ in range(48):
            lead = (inside + outside) * 0.5
            # The likeliest chance of a loss, if wins truly lead losses by this much.
            b = slope * lead - wins - losses
            square = b * b + spread * lead * (1.0 - lead)
            each = ((math.sqrt(square) if square > 0.0 else 0.0) - b) / twice + lead * (1.0 - lead)
            error = math.sqrt(battles * each) if each > 0.0 else 0.0
            if abs(ahead - battles * lead) - 1.0 > z * error:
                outside = lead
            else:
                inside = lead
        return (1 + outside) / 2

    return estimate((battles + wins - losses) / (2 * battles), bound(-1.0), bound(1.0))


def mean(total: int, squares: int, size: int, z: float = Z) -> Reading:
    if size < 2:
        return reading(total / size if size else None)
    half = z * math.sqrt((size * squares - total * total) / (size - 1)) / size
    return estimate(total / size, total / size - half, total / size + half)


def ratio(
    top: Sequence[int], bottom: Sequence[int], cross: int, battles: int, share: bool
) -> Reading:
    """One total over another, by the delta method, as events cluster within battles.

    `top` and `bottom` are each a sum and a sum of squares. A share gets Wilson's interval at the
    sample size that gives the same variance, so it stays between 0 and 1 and never has no width.
    """
    (x, xx), (y, yy) = top, bottom
    if not y:
        return reading(None)
    value, variance = x / y, (xx * y * y - 2 * x * y * cross + x * x * yy) / y**4
    clusters = min(y * y / yy, battles)  # about how many battles have a say
    if share:
        size = min(value * (1 - value) / variance, y) if variance > 0 else clusters
        found = wilson(value * size, size)
        found["value"] = value
        return found
    if clusters < 2:
        return reading(value)
    half = Z * math.sqrt(variance * clusters / (clusters - 1))
    return estimate(value, max(value - half, 0.0), value + half)


def difference(joint: Sequence[int], worth: Sequence[float], z: float = Z) -> Estimate:
    """A variant's mean less the baseline's, from their joint outcome counts on the same dice.

    Pseudo-counts on the two fully discordant pairs keep it wide enough where few pairs differ.
    """
    gaps = [variant - baseline for baseline, variant in product(worth, repeat=2)]
    battles = sum(joint)
    total = sum(n * gap for n, gap in zip(joint, gaps, strict=True))
    squares = sum(n * gap * gap for n, gap in zip(joint, gaps, strict=True))
    half = z * math.sqrt(squares - total * total / (battles + z * z) + z * z) / battles
    return estimate(
        total / battles, max(total / battles - half, -1.0), min(total / battles + half, 1.0)
    )


@cache
def student_t(freedom: int, z: float = Z) -> float:
    """The t that leaves as much in the tails as `z` does. The page has no scipy to ask."""

    def inside(angle: float) -> float:
        """The chance of a t within this angle, by the finite series for whole degrees of freedom."""
        odd, total = freedom % 2, 0.0
        term = math.sin(angle) * (math.cos(angle) if odd else 1)
        for power in range(odd, freedom - 1, 2):
            total += term
            term *= (power + 1) / (power + 2) * math.cos(angle) ** 2
        return (angle + total) * 2 / math.pi if odd else total

    steps, wanted = 1 << 30, 2 * NormalDist().cdf(z) - 1
    step = bisect(range(steps), wanted, key=lambda each: inside(each / steps * math.pi / 2))
    return math.sqrt(freedom) * math.tan(step / steps * math.pi / 2)


def with_luck(
    found: Estimate, values: Sequence[float], z: float = Z, least: float = 0, most: float = 1
) -> Estimate:
    """Widened for the luck of training, given what each of several trainings found.

    Their spread has the dice in it too. What is left over counts by Student's t.
    """
    if (count := len(values)) < 2:
        return estimate(found["value"], least, most) if most - least < math.inf else found
    luck = max(variance(values) / count - (reach(found) / z) ** 2, 0)
    more = student_t(count - 1, z) * math.sqrt(luck)
    return widened(found, more, least, most)


def widened(found: Estimate, more: float, least: float, most: float) -> Estimate:
    """With a further reach, from an independent source of error."""
    below, above = (math.hypot(found["value"] - end, more) for end in (found["low"], found["high"]))
    return estimate(
        found["value"], max(found["value"] - below, least), min(found["value"] + above, most)
    )


def mean_of_few(
    values: Sequence[float], least: float = -math.inf, most: float = math.inf
) -> Reading:
    """With Student's interval, as the spread too is judged from these."""
    if len(values) < 2:
        return reading(values[0] if values else None)
    middle = fmean(values)
    half = student_t(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return reading(middle, max(middle - half, least), min(middle + half, most))
