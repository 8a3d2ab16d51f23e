"""The result of `price`."""

from collections.abc import Iterator
from typing import Any

from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    listed,
    percent,
    score,
    share,
)
from analysis.questions.price.result import Bout, Flaw, PriceResult
from sim.scenario.settings.fields import fields_of, written
from sim.system import system_named

_WAYS = {"prices": "these prices", "own": "your own costs", "stats": "the sum of each ship's stats"}
_FEW = 20  # pairs
_ROUGH = 0.2  # a gap, beyond which many fights between equals are foregone
_ROUGH_GUIDE = " So take them as a rough guide: what a ship is worth here depends on what it meets."


def _against(bout: Bout) -> str:
    return f"{bout['a']} scores {decimal(bout['score']['value'], 2)} against {bout['b']}"


def _flaw(flaw: Flaw) -> str:
    ships, bouts = flaw["ships"], sorted(flaw["bouts"], key=lambda each: each["score"]["value"])
    if flaw["kind"] == "never worth buying":
        return (
            f"{ships[0]} is never worth buying to win a fight: even at half price, it beats no other "
            f"class. At best, {_against(bouts[-1])}."
        )
    if flaw["kind"] == "outclassed":
        return f"{ships[0]} is never worth buying: {ships[1]} is as good in every way, and costs no more."
    if flaw["kind"] == "swarm":
        return (
            f"A swarm of {ships[0]} beats every other class at equal cost. At worst, "
            f"{_against(bouts[0])}. Limit how many a side may have."
        )
    if flaw["kind"] == "standoff":
        who = f"Two of {ships[0]}" if ships[0] == ships[1] else listed(ships)
        return (
            f"{who} cannot hurt each other: {percent(bouts[0]['stalemate']['value'])} of their duels "
            "are stalemates."
        )
    ring = [
        f"{one} beats {other}" for one, other in zip(ships, (*ships[1:], ships[0]), strict=True)
    ]
    return f"A circle of counters: {listed(ring)}. {'; '.join(map(_against, flaw['bouts']))}."


def _flaws(data: PriceResult) -> list[Block]:
    if not data["flaws"]:
        kinds = ["pair that cannot hurt each other", "circle of counters"]
        if data["budget"]:
            kinds = ["class that is never worth buying", "swarm that beats everything", *kinds]
        return [Text(f"It found no {listed(kinds, 'or')}.")]
    return [
        Text(f"What no {data['kind_of_price']} can mend:"),
        *(Text(_flaw(each), "item") for each in data["flaws"]),
    ]


def sheet_of(data: PriceResult) -> list[dict[str, Any]]:
    """The roster with its new costs, as `--ships` reads it. A field that no ship sets is left out."""
    specs = fields_of(system_named(data["system"]).ship)
    rows = [{**each, "cost": data["prices"][str(each["name"])]} for each in data["roster"]]
    usual = {
        key: list(s.default) if isinstance(s.default, tuple) else s.default
        for key, s in specs.items()
    }
    kept = [
        key for key in rows[0] if key not in usual or any(each[key] != usual[key] for each in rows)
    ]
    return [{key: each[key] for key in kept} for each in rows]


def _tables(data: PriceResult) -> Iterator[Table]:
    sheet, owned = sheet_of(data), any(each["cost"] is not None for each in data["roster"])
    yield Table(
        "prices",
        f"{data['kind_of_price'].capitalize()}s",
        ("ship", data["kind_of_price"], *["your own cost"] * owned),
        [
            [each["name"], data["prices"][str(each["name"])], *[written(each["cost"])] * owned]
            for each in data["roster"]
        ],
    )
    rows = [[v if type(v) in (int, str) else written(v) for v in each.values()] for each in sheet]
    yield Table("price", "The roster, with its new costs", list(sheet[0]), rows, detail=True)


def _bouts(title: str, bouts: list[Bout]) -> Table:
    rows = [[b["a"], b["b"], score(b["score"]), share(b["stalemate"]["value"])] for b in bouts]
    return Table("checked", title, ("a", "b", "score", "stalemate"), rows, detail=True)


def _ratings(data: PriceResult) -> list[Block]:
    prices = data["prices"]
    ranked = sorted(prices, key=lambda name: -prices[name])
    expected = [prices[b["a"]] / (prices[b["a"]] + prices[b["b"]]) for b in data["checked"]]
    pairs = list(zip(data["checked"], expected, strict=True))
    worst = max(abs(bout["score"]["value"] - each) for bout, each in pairs)
    chart = Bars(ranked, {"rating": [{"value": prices[name]} for name in ranked]}, "rating")
    return [
        Text(
            f"Ratings, from duels: {listed([f'{name} {prices[name]}' for name in ranked])}.", "lead"
        ),
        Text(
            "A ship's score in a duel is about its share of the two ratings: 60 against 20 scores 0.75. "
            f"That is off by {decimal(worst, 2)} at most, in the duels that they were fitted to. "
            "These rules have no fleets, so ratings do not add up."
        ),
        *_flaws(data),
        Picture("price", "Ratings", chart),
        *_tables(data),
        Table(
            "checked",
            "The duels",
            ("a", "b", "score", "by the ratings", "stalemate"),
            [
                [b["a"], b["b"], score(b["score"]), score(each), share(b["stalemate"]["value"])]
                for b, each in pairs
            ],
        ),
    ]


def _verdict(data: PriceResult) -> str:
    gap, pairs = data["gap"], len(data["checked"])
    if gap is None:
        return "No two other fleets cost just the same, so they could not be checked."
    others = [
        f"{decimal(check['gap']['value'], 2)} under {_WAYS[key]}"
        for key in ("own", "stats")
        if (check := data["checks"].get(key)) and check["pairs"]
    ]
    return (
        f"They were checked on {pairs} other pairs of fleets of equal cost{', which is all that there are' * (pairs < _FEW)}. "
        f"On average a fight was {decimal(gap, 2)} from an even score, or about {50 + 100 * gap:.0f} to "
        f"{50 - 100 * gap:.0f}.{f' By comparison, it is {listed(others)}.' * bool(others)}"
    ) + (_ROUGH_GUIDE if gap > _ROUGH else "")


def price(data: PriceResult) -> list[Block]:
    if not (best := data["best_fleet"]):
        return _ratings(data)
    checks = {_WAYS[key]: data["checks"][key] for key in _WAYS if key in data["checks"]}
    costs = listed([f"{name} {each}" for name, each in data["prices"].items()])
    chart = Bars(
        list(checks),
        {"gap": [each["gap"] for each in checks.values()]},
        "distance from an even score, on average",
    )
    stalled = [
        each["stalemate"]["value"] for each in data["checked"] if each["stalemate"]["value"] > 0.5
    ]
    return [
        Text(f"For fleets of {data['budget']:,} points, charge: {costs}.", "lead"),
        Text(
            _verdict(data)
            + (
                f" But {len(stalled)} of those are even only as most battles are stalemates."
                if stalled
                else ""
            )
        ),
        Text(
            f"The best of {best['tried']} fleets that were tried is {best['fleet']}, for {best['cost']:,} points. "
            f"It scores {decimal(best['score']['value'], 2)} on average against {best['rivals']} others of that budget."
        ),
        *_flaws(data),
        Picture("price", "How far from fair are fleets of equal cost?", chart),
        *_tables(data),
        Table(
            "gaps",
            "The distance from an even score, for fleets that cost the same",
            ("priced by", "gap", "pairs"),
            [[name, score(each["gap"]), len(each["pairs"])] for name, each in checks.items()],
        ),
        Table(
            "stat_costs",
            "What one more point of a stat should add to a ship's cost",
            ("stat", "points"),
            [[stat, amount(each)] for stat, each in data["stat_costs"].items()],
        ),
        _bouts("The fleets that the prices were checked on", data["checked"]),
        Text(
            f"The prices were fitted to {data['fitted']} pairs of fleets. They suit this budget: numbers "
            "count for more in larger fleets.",
            "note",
        ),
    ]
