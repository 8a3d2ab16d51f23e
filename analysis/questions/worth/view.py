"""The result of `worth`."""

from collections.abc import Sequence

from analysis.present.blocks import (
    Block,
    Lines,
    Picture,
    Table,
    Text,
    gap,
    listed,
    percent,
    score,
    share,
)
from analysis.questions.battle.view import captain_note
from analysis.questions.compare.view import stands
from analysis.questions.worth.result import Count, WorthResult, balance_of, undecided

_NOBODY_WINS = 0.9


def _counts(rows: Sequence[Count]) -> str:
    numbers = [row["count"] for row in rows]
    if numbers[2:] and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return listed(list(map(str, numbers)), "or")


def _balance(data: WorthResult) -> str:
    """From the counts, since an earlier release took stalemates for an even fight."""
    counts, a, b = data["counts"], data["a"], data["b"]
    even, enough, crossing = balance_of(counts, data["goal"])
    said: list[str] = []
    idle = [row for row in counts if undecided(row, data["goal"])]
    hopeless = [row for row in idle if row["stalemate"]["value"] > _NOBODY_WINS]
    for rows, words in (
        (hopeless, "neither side can win"),
        ([row for row in idle if row not in hopeless], "usually neither side wins"),
    ):
        if rows:
            least = percent(min(row["stalemate"]["value"] for row in rows))
            opening, enemy = (
                (words.capitalize(), "") if said else (f"As played, {words}", f" x {a} against {b}")
            )
            said.append(
                f"{opening} with {_counts(rows)}{enemy}: {'at least ' * bool(rows[1:])}{least} of those battles are stalemates."
            )
    if even:
        said.append(
            f"{even} x {a} comes nearest to an even fight with {b}: it scores {stands(counts[even - 1])}."
        )
        if crossing and enough:
            said.append(f"The score passes 0.5 between {enough - 1} and {enough} ships.")
    elif enough:
        said.append(
            f"It takes {enough} to break that, and they score {stands(counts[enough - 1])}."
        )
    elif counts[-1] not in idle:
        said.append(
            f"Even {len(counts)} x {a} score only {stands(counts[-1])} against {b}. --max tries more."
        )
    return " ".join(said)


def worth(data: WorthResult) -> list[Block]:
    counts, ship, other = data["counts"], data["ship"], data["instead"]
    strategy = data["strategies"]["a"]["name"]
    xs = [row["count"] for row in counts]
    curves = {strategy: (xs, [row["score"] for row in counts])}
    columns = ["count", "score", "stalemate"]
    rows = [[r["count"], score(r["score"]), share(r["stalemate"])] for r in counts]
    if other:
        others = [each for row in counts if (each := row["instead"])]
        curves[other] = (xs, [each["score"] for each in others])
        columns += [f"score as {other}", "its stalemates", "difference"]
        for row, each in zip(rows, others, strict=True):
            row += [
                score(each["score"]),
                share(each["stalemate"]["value"]),
                gap(each["difference"]),
            ]
    curves["share of stalemates" + (f" ({strategy})" if other else "")] = (
        xs,
        [row["stalemate"] for row in counts],
    )
    title = f"How many of {ship} are a match for {data['b']}?"
    chart = Lines({"": curves}, f"number of {ship}", "score", line=0.5)
    return [
        Text(_balance(data), "lead"),
        Picture("worth", title, chart),
        Table("worth", title, columns, rows),
        *captain_note(data),
    ]
