"""What each character adds, in words and as a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from analysis.present.blocks import Block, Table, Text, share
from analysis.present.sentences import in_points
from analysis.results import BattleResult, Contribution, Estimate
from analysis.stats.estimates import reach
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import per_cent, spaced

BORED_BELOW = 0.25  # of their supports that are of any use
_NO_MATTER = ", and it would do the same without any one of them. Here is what each does"
_OFTEN = 0.1  # a rarer support is left to the table
_STALLING = 0.03  # of battles: a change in stalemates that the losses alone would hide
_DOUBTFUL, _NO_CHANGE = 0.015, 0.005


def give_or_take(doubt: float) -> str:
    """What follows the figure of a side question. A small doubt is not worth the words."""
    return f", give or take {in_points(doubt)}" if doubt >= _DOUBTFUL else ""


def _loses(rates: Mapping[str, Estimate], side: str) -> float:
    return rates[SIDES[1 - SIDES.index(side)]]["value"] + rates["both_lost"]["value"]


def _odds(rates: Mapping[str, Estimate], side: str, with_wins: bool) -> str:
    wins = f"wins {per_cent(rates[side]['value'])} and " if with_wins else ""
    return f"{wins}loses {per_cent(min(_loses(rates, side), 1))}"


def _does(each: Contribution) -> str:
    if each["useful"] is None:
        return " takes the ship's action"
    if (useful := each["useful"]["value"]) is None:
        return " never gets a turn"
    if useful < BORED_BELOW:
        if "down" in each:  # they have something to do, and fail at it
            return f" achieves nothing on {per_cent(1 - useful)} of turns"
        return f" has nothing useful to do on {per_cent(1 - useful)} of turns, and may be bored"
    shares = {key: own["value"] or 0.0 for key, own in each["supports"].items()}
    usual = sorted((key for key in shares if shares[key] >= _OFTEN), key=lambda key: -shares[key])
    return f": {', '.join(f'{spaced(key)} {per_cent(shares[key])}' for key in usual)}"


def _falls(each: Contribution) -> str:
    down = each["down"]["value"] if "down" in each else 0
    return f". Goes down in {per_cent(down)} of battles" if down and down >= _NO_CHANGE else ""


def _moved(data: BattleResult, own: Sequence[Contribution], outcomes: Iterable[str]) -> float:
    """The most that leaving any one ashore changes the chance of any of these."""
    return max(
        abs(each["without"]["rates"][key]["value"] - data["rates"][key]["value"])
        for key in outcomes
        for each in own
    )


def _may_matter(data: BattleResult, own: Sequence[Contribution]) -> bool:
    """The dice alone move a chance a little, and few battles cannot show that nothing changes."""
    luck = max(reach(each["without"]["rates"][key]) for key in data["rates"] for each in own)
    return luck >= _DOUBTFUL or _moved(data, own, data["rates"]) > max(_NO_CHANGE, luck)


def in_words(data: BattleResult, matchup: Matchup) -> Iterator[Block]:
    for side, group in groupby(data.get("characters", ()), lambda each: each["side"]):
        own, party = list(group), SideNames.of(matchup)[SIDES.index(side)]
        with_wins = _moved(data, own, ["stalemate"]) >= _STALLING
        doubt = max((e["without"].get("margin") or 0) + reach(e["without"]["score"]) for e in own)
        matters = _may_matter(data, own)
        rest = f". Here is what each does, and how it goes without them{give_or_take(doubt)}"
        yield Text(
            f"With everyone aboard, {party} {_odds(data['rates'], side, with_wins)}"
            f"{rest if matters else _NO_MATTER}:",
            is_kept=True,
        )
        several = len({each["ship"] for each in own}) > 1
        for each in own:
            name = f"{each['name']} ({each['ship']})" if several else each["name"]
            without = f" Without them it {_odds(each['without']['rates'], side, with_wins)}."
            yield Text(
                f"{name}{_does(each)}{_falls(each)}.{without if matters else ''}",
                "item",
                is_kept=True,
            )


def table(data: BattleResult) -> Iterator[Table]:
    found = data.get("characters", ())
    supports = list(dict.fromkeys(key for each in found for key in each["supports"]))
    if may_fall := any(
        "down" in each for each in found
    ):  # they have many more things to choose from
        supports = [k for k in supports if any(each["supports"][k]["value"] for each in found)]
    rows = [
        [
            each["name"],
            f"{each['ship']} ({each['side']})",
            *(share(each["supports"].get(key)) for key in supports),
            share(each["useful"]),
            *[share(each.get("down"))] * may_fall,
            share(each["without"]["rates"][each["side"]]),
            share(_loses(each["without"]["rates"], each["side"])),
        ]
        for each in found
    ]
    columns = (
        "character",
        "ship",
        *map(spaced, supports),
        "of use",
        *["goes down"] * may_fall,
        "wins without",
        "loses without",
    )
    if rows:
        yield Table("characters", "What each character adds", columns, rows)
