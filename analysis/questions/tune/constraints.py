"""What a designer asks of a fix besides its score: few stalemates, a length, and any other measure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from analysis.results import Reading
from analysis.stats import estimates
from analysis.stats.games import Floats
from analysis.stats.gaussian_process import scaled
from analysis.stats.summary import IN_ROUNDS, score_of, size_of, stalemates_of, summary
from sim.core.driver import OUTCOMES, SIDES
from sim.errors import InputError, place, unknown
from sim.run.tally import Tally
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.reporting import Metric

LENGTH = "in_rounds"  # the key of the share of battles that last as long as was wished
_STALEMATES, _MEAN_LENGTH = "rates.stalemate", "rounds.mean"
_LOGISTIC = 1.7  # scales its curve to the normal one. Its heavier tails suit our errors


@dataclass(frozen=True)
class Target:
    a: str
    b: str
    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


class Band(NamedTuple):
    """Where one measure must lie."""

    key: str
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.key}={self.low:g}..{self.high:g}"

    def miss(self, value: float | None) -> float:
        """As a share, or as a share of the bound that it passes. What never happens misses."""
        if value is None:
            return 1.0
        return max(
            (self.low - value) / max(self.low, 1), (value - self.high) / max(self.high, 1), 0
        )

    def excludes(self, found: Reading) -> bool:
        low, high = found.get("low"), found.get("high")
        if low is None or high is None:
            return found["value"] is None
        return high < self.low or low > self.high

    def holds(self, found: Reading) -> bool:
        """Surely; or exactly at a bound, as a measure that must be 0 can never be surely so."""
        value, low, high = found["value"], found.get("low"), found.get("high")
        if low is None or high is None:
            return False
        return (low >= self.low or value == self.low) and (high <= self.high or value == self.high)


@dataclass(frozen=True)
class TuneConstraints:
    max_stalemate: float = 0.2
    rounds: tuple[int, int] | None = None
    require: Sequence[Band] = ()

    @property
    def wishes(self) -> list[Band]:
        """All but the score and the stalemates."""
        return ([Band(LENGTH, IN_ROUNDS, 1)] if self.rounds else []) + list(self.require)

    def bands(self, target: Target) -> list[Band]:
        score = Band("score", target.low, target.high)
        return [score, Band(_STALEMATES, 0, self.max_stalemate), *self.wishes]

    def readings(self, matchup: Matchup, tally: Tally, z: float = estimates.Z) -> list[Reading]:
        """One for each band."""
        found: list[Reading] = [score_of(matchup, tally, z), stalemates_of(tally, z)]
        if self.rounds:
            lasting = sum(tally["rounds"][self.rounds[0] : self.rounds[1] + 1])
            found.append(estimates.wilson(lasting, size_of(tally), z))
        if self.require:
            data = summary(matchup, tally, 0)
            tables = {**data, **data["metrics"]}
            found += (_stretched(_at(tables, each.key), z) for each in self.require)
        return found

    def check(self, targets: Sequence[Target], matchups: Sequence[Sequence[Matchup]]) -> None:
        """Raises InputError for what no candidate could meet. `matchups` has each target under each single change."""
        for target, own in zip(targets, matchups, strict=True):
            longest = max(each.rules.max_rounds for each in own)
            if self.rounds and self.rounds[0] > longest:
                low, high = self.rounds
                raise InputError(
                    f"rounds cannot be {low}..{high}, as no battle lasts over {longest}. Allowed: "
                    f"rounds from 1 to {longest}, or longer battles: --set max_rounds={high}."
                )
            known = {key: each for matchup in own for key, each in measures_of(matchup).items()}
            for band in self.require:
                with place(f"--require {band}"):
                    if band.key not in known:
                        raise unknown("measure", band.key, known)
                    _check_range(band, known[band.key], own, longest)
            _check_together(self.bands(target), known, own[0])


def measures_of(matchup: Matchup) -> dict[str, Metric]:
    """By path in a battle's JSON, less `metrics.`. A fleet's ships are counted from 1."""
    shares = ["score", *(f"rates.{each}" for each in OUTCOMES)]
    shares += (f"endings.{each}" for each in matchup.endings)
    found = {key: Metric(key, key, "", share=True) for key in shares}
    for owner, metrics in matchup.metrics.items():
        path = "shared" if owner == "battle" else owner.replace(".", ".ships.")
        found |= {f"{path}.{each.key}": each for each in metrics}
    return found | {_MEAN_LENGTH: Metric(_MEAN_LENGTH, _MEAN_LENGTH, "")}


def _at(data: Any, key: str) -> Reading:
    """With no value where these rules have no such measure."""
    if key == _MEAN_LENGTH:
        return estimates.reading(*(data["rounds"][each] for each in ("mean", "low", "high")))
    for part in key.split("."):
        data = data[int(part) - 1] if isinstance(data, list) else data.get(part, {})
    return estimates.reading(data.get("value"), data.get("low"), data.get("high"))


def _stretched(found: Reading, z: float) -> Reading:
    """To that many standard errors. Only a share's interval stops at 1."""
    value, low, high = found["value"], found.get("low"), found.get("high")
    if value is None or low is None or high is None or z == estimates.Z:
        return found
    low, above = (value + (each - value) * z / estimates.Z for each in (low, high))
    return estimates.reading(value, max(low, 0), min(above, 1) if high <= 1 else above)


def _check_range(band: Band, metric: Metric, matchups: Sequence[Matchup], longest: int) -> None:
    least, most = (1, longest) if band.key == _MEAN_LENGTH else (0, 1 if metric.share else math.inf)
    if band.low > most or band.high < least:
        span = f"from {least} to {most}" if most < math.inf else f"{least} or more"
        hint = " Write a share as 0.5 or 50%." * metric.share
        raise InputError(f"it can never hold, as that measure is always {span}.{hint}")
    action, system = metric.column, matchups[0].system
    if band.low > 0 and action in system.questions["action"].options:
        moments = (each for matchup in matchups for each in system.circumstances(matchup, "action"))
        if all(action in each.closed for each in moments):
            raise InputError(
                f"it can never hold, as none of the rules to be tried permits {action}. "
                "Switch it on with --set or --vary."
            )


def _wholes(known: dict[str, Metric]) -> Iterator[list[str]]:
    """Measures that are parts of one whole."""
    for start in ("rates.", "endings.", *(f"{side}.actions." for side in SIDES)):
        yield [key for key, each in known.items() if key.startswith(start) and each.share]


def _check_together(bands: Sequence[Band], known: dict[str, Metric], matchup: Matchup) -> None:
    lows, highs = dict[str, float](), dict[str, float]()
    for band in bands:
        lows[band.key] = max(lows.get(band.key, 0), band.low)
        highs[band.key] = min(highs.get(band.key, math.inf), band.high)
        if lows[band.key] > highs[band.key]:
            both = " and ".join(str(each) for each in bands if each.key == band.key)
            raise InputError(
                f"{both} cannot hold together. The first may come from --target or --max-stalemate."
            )
    for keys in _wholes(known):
        if (least := sum(lows.get(key, 0) for key in keys)) > 1 + 1e-9:
            named = " and ".join(key for key in keys if lows.get(key))
            raise InputError(
                f"{named} cannot hold together: they add up to {least:g} or more. The limit is 1."
            )
    worth = cast(Sequence[float], GOALS[matchup.goal])
    sure = [lows.get(f"rates.{each}", 0) for each in OUTCOMES]
    least = sum(rate * each for rate, each in zip(sure, worth, strict=True))
    if least > highs["score"] + 1e-9 or least + 1 - sum(sure) < lows["score"] - 1e-9:
        raise InputError(
            f"with those rates the score is from {least:g} to {least + 1 - sum(sure):g}, so it cannot "
            f"be {lows['score']:g} to {highs['score']:g}. Change --target, or the rates."
        )


def log_chances(
    means: Floats, spreads: Floats, bands: Sequence[Band], shares: Sequence[bool]
) -> Floats:
    """For each row: the logarithm of the chance that every measure is in its band."""
    found = np.zeros(len(means), float)
    for mean, band, is_share in zip(means.T, bands, shares, strict=True):
        low, high = (
            _LOGISTIC * (scaled(end, is_share) + room - mean) / spreads
            for end, room in ((band.low, -0.01), (band.high, 0.01))
        )
        has_low, has_high = band.low > 0, band.high < (1 if is_share else math.inf)
        found -= has_low * np.logaddexp(0, low) + has_high * np.logaddexp(0, -high)
        if has_low and has_high:
            found += np.log(-np.expm1(low - high))
    return found
