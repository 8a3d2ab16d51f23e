"""The result of `worth`."""

from collections.abc import Sequence

from analysis.present.blocks import (
    ANSWER,
    Block,
    Lines,
    Picture,
    Table,
    Text,
    gap,
    rounded,
    score,
    share,
)
from analysis.present.sentences import captain_note, pair_in, score_note, stands
from analysis.questions.worth.result import Count, WorthResult, balance_of, undecided
from sim.scenario.wording.names import ships_named
from sim.scenario.wording.words import listed, per_cent, spaced

_NOBODY_WINS = 0.9
_SHOWN_BELOW = 8  # counts, up to the most even one


def _counts(rows: Sequence[Count]) -> str:
    numbers = [row["count"] for row in rows]
    if numbers[2:] and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]} to {numbers[-1]}"
    return listed(list(map(str, numbers)), "or")


def _balance(data: WorthResult) -> str:
    """From the counts, since an earlier release took stalemates for an even fight."""
    counts, (own, other) = data["counts"], pair_in(data).sides
    even, enough, crossing = balance_of(counts, data["goal"])
    enemy, said = other.playing(other.some), list[str]()

    def many(count: int) -> str:
        return own.playing(ships_named(data["ship"], count))

    if even:
        said.append(
            f"The nearest to an even fight with {enemy} is {many(even)}, with a score of {stands(counts[even - 1])}."
        )
        if crossing and enough:
            said.append(f"The score passes 50% between {enough - 1} and {enough} ships.")
    elif enough:
        said.append(
            f"It takes {many(enough)} to beat {enemy}, with a score of {stands(counts[enough - 1])}."
        )
    else:
        said.append(
            f"No number that was tried is a match for {enemy}. With {many(len(counts))}, the score is "
            f"{stands(counts[-1])}. --max tries more."
        )
    idle = [row for row in counts if undecided(row, data["goal"])]
    hopeless = [row for row in idle if row["stalemate"]["value"] > _NOBODY_WINS]
    for rows, words in (
        (hopeless, "Neither side can win"),
        ([row for row in idle if row not in hopeless], "Usually neither side wins"),
    ):
        if rows:
            least = per_cent(min(row["stalemate"]["value"] for row in rows))
            least = f"at least {least}" if rows[1:] and least[0].isdigit() else least
            said.append(f"{words} with {_counts(rows)}: {least} of those battles are stalemates.")
    return " ".join(said)


def answer(data: WorthResult) -> list[Block]:
    counts, other = data["counts"], data["instead"]
    nearest = min(
        counts, key=lambda row: (undecided(row, data["goal"]), abs(row["score"]["value"] - 0.5))
    )
    rows = [
        [row["count"], rounded(row["score"]), rounded(row["stalemate"])]
        + ([rounded(row["instead"]["score"])] if row["instead"] else [])
        for row in counts[max(nearest["count"] - _SHOWN_BELOW, 0) :]
    ]
    columns = ["ships", "score", "stalemates", *([f"score as {spaced(other)}"] if other else [])]
    return [
        Text(_balance(data), "lead"),
        Table(ANSWER, f"Against {pair_in(data).sides[1].some}", columns, rows),
        score_note(data["goal"]),
        *captain_note(data),
    ]


def details(data: WorthResult) -> list[Block]:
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
    title = f"How many of {ship} are a match for {pair_in(data).introduced(1)}?"
    chart = Lines({"": curves}, f"number of {ship}", "score", line=0.5)
    return [
        Picture("worth", title, chart),
        Table("worth", title, columns, rows),
    ]
