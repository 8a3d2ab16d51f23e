"""A roster's prices: fitted to battles between fleets, and checked on other fleets."""

import random
import statistics
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from analysis.command import Command, Request
from analysis.experiments.lab import Lab
from analysis.options import Option, whole_number
from analysis.present.kinds import ResultKind
from analysis.questions.price import answer, fleets, view
from analysis.questions.price.advice import best_fleet, stat_costs
from analysis.questions.price.fit import Fit, fitted, rescaled, rounded
from analysis.questions.price.flaws import flaws_of
from analysis.questions.price.fleets import Pair
from analysis.questions.price.result import Bout, Check, PriceResult
from analysis.questions.price.trials import TRAINING_PAIRS, Trials
from analysis.results import header
from analysis.stats.estimates import mean_of_few
from sim.errors import InputError
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import fields_of

MOST_CLASSES, MOST_BUDGET = 20, 1_000_000
USUAL_BUDGET, USUAL_SIZE = 40, 3.0  # and how many ships of the middle price it buys
SIZES = (2.5, 6.0)  # the fewest and the most that another budget buys
CHECKS = (20, 48)  # pairs: at least, and if there are so many
ROUGH, FINE = (3, 4, 40), (3, 9, 100)  # waves; pairs in each, for each class and at most
_STEPS = [step * 10**power for power in range(6) for step in (1, 2, 5)]
_NEARLY = 0.02  # equal, for a baseline under which few fleets are just so


def _check(scenario: Scenario) -> None:
    size, scene = len(scenario.roster), scenario.settings.scene
    if not 2 <= size <= MOST_CLASSES:
        raise InputError(
            f"the roster has {size} ship{'s' * (size > 1)}, and price takes 2 to {MOST_CLASSES}. "
            f"{'Name some of them with --roster' if size > 1 else 'Give it others to be priced against'}."
        )
    if scenario.goal != "score" or (scene and not scene.is_even_handed):
        raise InputError(
            "price needs both sides to want the same, or an even score would not be a fair one. "
            "Leave out --goal and --scene, or give a scene that treats the sides alike."
        )
    if not scenario.system.fleets:
        raise InputError(
            f"price needs fleets, and the {scenario.system.name} system's rules cover one ship a side."
        )
    for name in scenario.roster:
        try:
            listed = [each.name for each in scenario.side(f"2x{name}+{name}").ships]
        except InputError:
            listed = []
        if listed != [name] * 3:
            raise InputError(
                f"the ship {name!r} cannot be named in a fleet, as in 2x{name}+{name}. Give it a "
                "name with no +, / or colon, that does not begin with a count."
            )


def _sheets(lab: Lab) -> PriceResult:
    """What a result begins with."""
    scenario = lab.scenario
    ships = [scenario.keys.ship(name) for name in scenario.roster]
    return {
        **header("price"),
        **scenario.paired(scenario.roster[0], scenario.roster[1]).matchup.to_dict(),
        "seed": lab.seed,
        "kind_of_price": "cost",
        "roster": [{"name": each.name, **each.written} for each in ships],
        "prices": {},
        "gap": None,
        "baseline_gap": None,
        "own_gap": None,
        "checked": [],
        "checks": {},
        "flaws": [],
        "asked_budget": None,
        "budget": None,
        "best_fleet": None,
        "stat_costs": {},
        "fitted": 0,
        "notes": list(
            dict.fromkeys(
                note
                for name in scenario.roster
                for note in scenario.system.caveats(scenario.paired(name, name).matchup)
            )
        ),
    }


def _fit(
    trials: Trials, start: Sequence[float], size: float, budget: int, rng: random.Random
) -> tuple[Fit, dict[Pair, float], set[Pair]]:
    """Each wave plays fleets that the last fit takes for equal. The first need no training."""
    fit, seen = rescaled(Fit(start), budget / size, budget), set[Pair]()
    scores: dict[Pair, float] = {}
    limit = trials.lab.scenario.system.most_ships
    for trained, (waves, each, most) in enumerate((ROUGH, FINE)):
        earlier, scores = list(scores), {}
        if trained:
            samples = fleets.to_fit(fit.worth, budget, TRAINING_PAIRS, rng, (), limit) or earlier
            trials.train(samples)
            seen.update(samples)
        for wave in range(1, waves + 1):
            pairs = fleets.to_fit(
                fit.worth, budget, min(each * len(start), most), rng, scores, limit
            )
            scores |= trials.scores(
                pairs, f"Fitting {'finely' if trained else 'roughly'}, {wave} of {waves}"
            )
            fit = rescaled(fitted(scores, fit), budget / size, budget)
        seen.update(scores)
    return fit, scores, seen


def _gap(bouts: list[Bout]) -> Check:
    return {
        "gap": mean_of_few([abs(each["score"]["value"] - 0.5) for each in bouts], 0, 0.5),
        "pairs": bouts,
    }


@dataclass(frozen=True)
class PriceRequest(Request):
    """What should each ship cost, for fleets of equal cost to be fair?

    As CSV, TSV, XLSX or TOML, `out` is your sheet again with the costs.

    >>> found = wg.price(roster=["sloop", "galleon"], expert=False, battles=200)
    >>> costs = found.to_dict()["prices"]
    >>> costs["sloop"] < costs["galleon"]
    True
    """

    _: KW_ONLY
    budget: Annotated[
        int | None,
        Option(
            int,
            "N",
            "The points that each side spends. Default 40.",
            read=whole_number(5, MOST_BUDGET),
        ),
    ] = None


def price(lab: Lab, request: PriceRequest) -> PriceResult:
    scenario, asked = lab.scenario, request.budget
    _check(scenario)
    ships = [scenario.settings.ship(name) for name in scenario.roster]
    specs, stats = fields_of(scenario.system.ship), scenario.system.tuning.tunable
    sums = [max(sum(specs[k].points(getattr(ship, k)) for k in stats), 1) for ship in ships]
    own = [ship.cost for ship in ships if ship.cost]
    baselines: dict[str, Sequence[float]] = {
        "stats": sums,
        **({"own": own} if len(own) == len(ships) else {}),
    }
    # A budget buys about as many ships as it does at the user's own costs.
    usual = statistics.median(baselines.get("own", sums))
    size = min(max(asked / usual, SIZES[0]), SIZES[1]) if asked else USUAL_SIZE
    # In a game of thousands of points, round prices leave fleets that cost just the same.
    unit = max(each for each in _STEPS if each == 1 or each * USUAL_BUDGET <= (asked or 0))
    budget, trials, rng = (asked or USUAL_BUDGET) // unit, Trials(lab), random.Random(lab.seed)

    fit, scores, seen = _fit(trials, sums, size, budget, rng)
    prices = rounded(scores, fit, budget)
    pairs = fleets.to_check(prices, budget, CHECKS, rng, seen, limit := scenario.system.most_ships)
    checks = {"prices": _gap(trials.bouts(pairs, "Checking the prices"))}
    for name, costs in baselines.items():
        alike = budget * sum(costs) / sum(prices)
        pairs = fleets.to_check(costs, alike, CHECKS, rng, seen, limit)
        if len(pairs) < CHECKS[0]:
            pairs = fleets.to_check(costs, alike, CHECKS, rng, seen, limit, _NEARLY)
        checks[name] = _gap(trials.bouts(pairs, "Checking a baseline"))
    result = _sheets(lab)
    result["flaws"], table = flaws_of(trials, fit, prices, budget)
    best = best_fleet(trials, fit, prices, budget, table, rng)
    points = [each * unit for each in prices]
    result["prices"] = dict(zip(scenario.roster, points, strict=True))
    result["gap"], result["baseline_gap"], result["own_gap"] = (
        checks[key]["gap"]["value"] if key in checks else None for key in ("prices", "stats", "own")
    )
    result["checked"], result["checks"] = checks["prices"]["pairs"], checks
    result["asked_budget"], result["budget"] = asked, asked or USUAL_BUDGET
    result["best_fleet"] = {**best, "cost": best["cost"] * unit}
    result["stat_costs"], result["fitted"] = stat_costs(trials, fit, points, scores), len(scores)
    return result


# Here points are what a ship costs, so the margin is not given in them.
_MARGIN = "The score of each fight behind them is good to about {number} in 100."
PRICE = Command(
    "price",
    PriceRequest,
    price,
    [ResultKind("price", answer.price, view.price, margin=_MARGIN, has_prices=True)],
    battles=600,
    scene="fight",
    help={
        "out": "As .csv, .xlsx or .toml, your sheet with the costs; as .json, the result.",
        "battles": "Battles for each pair that it checks. Default 600.",
    },
    needs_training=True,
    searches=True,
)
