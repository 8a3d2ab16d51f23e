"""The figure and the tables of `price`."""

from dataclasses import replace
from typing import Any

from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    score,
    share,
)
from analysis.questions.price.answer import WAYS, by_the_ratings, price_table
from analysis.questions.price.result import Bout, PriceResult
from sim.scenario.settings.fields import fields_of
from sim.system import system_named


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


def _sheet(data: PriceResult) -> Table:
    sheet, specs = sheet_of(data), fields_of(system_named(data["system"]).ship)
    rows = [
        [v if type(v) in (int, str) else specs[key].shown(v) for key, v in each.items()]
        for each in sheet
    ]
    return Table("price", "The roster, with its new costs", list(sheet[0]), rows, detail=True)


def _bouts(title: str, bouts: list[Bout]) -> Table:
    rows = [[b["a"], b["b"], score(b["score"]), share(b["stalemate"]["value"])] for b in bouts]
    return Table("checked", title, ("a", "b", "score", "stalemate"), rows, detail=True)


def _ratings(data: PriceResult) -> list[Block]:
    prices = data["prices"]
    ranked = sorted(prices, key=lambda name: -prices[name])
    pairs = [(each, by_the_ratings(each, data)) for each in data["checked"]]
    chart = Bars(ranked, {"rating": [{"value": prices[name]} for name in ranked]}, "rating")
    return [
        Picture("price", "Ratings", chart),
        replace(price_table(data, "prices"), restates=True),
        _sheet(data),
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


def price(data: PriceResult) -> list[Block]:
    if not data["best_fleet"]:
        return _ratings(data)
    checks = {WAYS[key]: data["checks"][key] for key in WAYS if key in data["checks"]}
    chart = Bars(
        list(checks),
        {"gap": [each["gap"] for each in checks.values()]},
        "distance from an even score, on average",
    )
    return [
        Picture("price", "How far from fair are fleets of equal cost?", chart),
        replace(price_table(data, "prices"), restates=True),
        _sheet(data),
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
