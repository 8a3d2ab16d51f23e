"""The prices, how fair they are, and what no price can mend."""

from analysis.present.blocks import ANSWER, Block, Table, Text
from analysis.present.sentences import in_points, names_in
from analysis.questions.price.result import BestFleet, Bout, Flaw, PriceResult
from analysis.stats.summary import stalled
from sim.core.driver import SIDES
from sim.scenario.settings.fields import written
from sim.scenario.wording.names import Named, ships_named, the
from sim.scenario.wording.words import capital, listed, per_cent, some_of

WAYS = {"prices": "these prices", "own": "your own costs", "stats": "the sum of each ship's stats"}
_FEW = 20  # pairs
_MOST_NAMED = 8  # ships
_ROUGH = 0.2  # a gap, beyond which many fights between equals are foregone
_ROUGH_GUIDE = " So take them as a rough guide: what a ship is worth here depends on what it meets."


def _against(bout: Bout, data: PriceResult) -> str:
    a, b = (Named.read(bout[key], names_in(data)).some for key in SIDES)
    return f"the score of {a} against {b} is {per_cent(bout['score']['value'])}"


def _flaw(flaw: Flaw, data: PriceResult) -> str:
    ships, bouts = (
        list(map(the, flaw["ships"])),
        sorted(flaw["bouts"], key=lambda each: each["score"]["value"]),
    )
    if flaw["kind"] == "never worth buying":
        return (
            f"{capital(ships[0])} is never worth buying to win a fight: even at half price, it beats no other "
            f"class. At best, {_against(bouts[-1], data)}."
        )
    if flaw["kind"] == "outclassed":
        return f"{capital(ships[0])} is never worth buying: {ships[1]} is as good in every way, and costs no more."
    if flaw["kind"] == "swarm":
        return (
            f"In a swarm, {ships[0]} beats every other class at equal cost. At worst, "
            f"{_against(bouts[0], data)}. Limit how many a side may have."
        )
    if flaw["kind"] == "standoff":
        who = ships_named(flaw["ships"][0], 2) if ships[0] == ships[1] else listed(ships)
        return (
            f"{capital(who)} cannot hurt each other: {per_cent(bouts[0]['stalemate']['value'])} of their duels "
            "are stalemates."
        )
    ring = [
        f"{one} beats {other} ({per_cent(bout['score']['value'])})"
        for one, other, bout in zip(ships, (*ships[1:], ships[0]), flaw["bouts"], strict=True)
    ]
    return f"A circle of counters: {listed(ring)}."


def _flaws(data: PriceResult) -> list[Block]:
    if not data["flaws"]:
        kinds = ["pair that cannot hurt each other", "circle of counters"]
        if data["budget"]:
            kinds = ["class that is never worth buying", "swarm that beats everything", *kinds]
        return [Text(f"It found no {listed(kinds, 'or')}.")]
    return [
        Text(f"What no {data['kind_of_price']} can mend:"),
        *(Text(_flaw(each, data), "item") for each in data["flaws"]),
    ]


def by_the_ratings(bout: Bout, data: PriceResult) -> float:
    return data["prices"][bout["a"]] / (data["prices"][bout["a"]] + data["prices"][bout["b"]])


def _ratings(data: PriceResult) -> list[Block]:
    prices = data["prices"]
    ranked = [f"{name} {prices[name]}" for name in sorted(prices, key=lambda name: -prices[name])]
    worst = max(
        abs(each["score"]["value"] - by_the_ratings(each, data)) for each in data["checked"]
    )
    return [
        Text(f"Ratings, from duels: {some_of(ranked, _MOST_NAMED)}.", "lead"),
        Text(
            "A ship's score in a duel is about its share of the two ratings: 60 against 20 scores 75%. "
            f"That is off by {in_points(worst)} at most, in the duels that they were fitted to. "
            "Ratings do not add up as costs do."
        ),
    ]


def _as_odds(gap: float | None) -> str:
    return f"{50 + 100 * (gap or 0):.0f} to {50 - 100 * (gap or 0):.0f}"


def _fairness(data: PriceResult) -> str:
    gap, pairs = data["gap"], len(data["checked"])
    if gap is None:
        return "No two other fleets cost just the same, so they could not be checked."
    others = [
        f"{_as_odds(check['gap']['value'])} under {WAYS[key]}"
        for key in ("own", "stats")
        if (check := data["checks"].get(key)) and check["pairs"]
    ]
    idle = sum(stalled(each["stalemate"]["value"]) for each in data["checked"])
    said = [
        f"They were checked on {pairs} other pairs of fleets of equal cost{', which is all that there are' if pairs < _FEW else ''}.",
        f" On average the odds were about {_as_odds(gap)}.",
        f" By comparison, they are {listed(others)}." if others else "",
        _ROUGH_GUIDE if gap > _ROUGH else "",
        f" But {idle} of those are even only as most battles are stalemates." if idle else "",
    ]
    return "".join(said)


def _costs(data: PriceResult, best: BestFleet) -> list[Block]:
    costs = some_of([f"{name} {each}" for name, each in data["prices"].items()], _MOST_NAMED)
    return [
        Text(f"For fleets of {data['budget']:,} points, charge: {costs}.", "lead"),
        Text(
            f"{_fairness(data)} The best of {best['tried']} fleets that were tried is "
            f"{Named.read(best['fleet'], names_in(data)).some}, for {best['cost']:,} points. On average it scores "
            f"{per_cent(best['score']['value'] or 0)} against {best['rivals']} others of that budget."
        ),
    ]


def price_table(data: PriceResult, name: str) -> Table:
    owned = any(each["cost"] is not None for each in data["roster"])
    rows = [
        [
            each["name"],
            data["prices"][str(each["name"])],
            *([written(each["cost"])] if owned else []),
        ]
        for each in data["roster"]
    ]
    columns = ("ship", data["kind_of_price"], *(["your own cost"] if owned else []))
    return Table(name, f"{data['kind_of_price'].capitalize()}s", columns, rows)


def price(data: PriceResult) -> list[Block]:
    return [
        *(_costs(data, best) if (best := data["best_fleet"]) else _ratings(data)),
        *_flaws(data),
        price_table(data, ANSWER),
    ]
