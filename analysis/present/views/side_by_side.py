"""Two battles, without some house rules and with them, where each has experts of its own."""

from analysis.present.blocks import Block, Table, Text, amount, score, share
from analysis.present.views import house
from analysis.present.views.battle import headline, mean_length, outcome_bars
from analysis.results import BattleResult
from sim.spec.matchup import Matchup

_LUCK = (
    "Each has an expert that trained for it. The intervals cover the dice, and not the luck of that "
    "training, so a difference of a few hundredths may mean nothing."
)


def before_and_after(without: BattleResult, under: BattleResult) -> dict[str, BattleResult]:
    return {"without the house rules": without, "with them": under}


def side_by_side(without: BattleResult, under: BattleResult) -> list[Block]:
    both = before_and_after(without, under)
    rows = [
        [
            label,
            score(each["score"]),
            share(each["rates"]["stalemate"]),
            amount(mean_length(each["rounds"])),
        ]
        for label, each in both.items()
    ]
    return [
        *(
            Text(f"{label.capitalize()}: {headline(each, Matchup.from_dict(each))}", "lead")
            for label, each in both.items()
        ),
        *(Text(each, "item") for each in house.verdicts(under)),
        outcome_bars("outcomes", "How battles turn out", both),
        Table(
            "compare",
            f"{under['battles']:,} battles each",
            ("rules", "score of a", "stalemate", "rounds"),
            rows,
        ),
        Text(_LUCK, "note"),
        *(Text(each, "note") for each in dict.fromkeys(without["notes"] + under["notes"])),
    ]
