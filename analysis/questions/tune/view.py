"""The figure and the tables of `tune`."""

from collections.abc import Sequence

from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    amount,
    gap,
    score,
    settings,
    share,
)
from analysis.present.expert import SLACK, slack_in
from analysis.questions.compare.view import adapted_table
from analysis.questions.tune.answer import wishes_of
from analysis.questions.tune.constraints import LENGTH
from analysis.questions.tune.result import Confirmed, Proposal, TuneResult
from analysis.results import Estimate
from analysis.stats.summary import stalled


def name_of(entry: Proposal) -> str:
    named = entry.get("house_rules", [])
    return ", ".join([*named, *([settings(entry["set"])] if entry["set"] or not named else [])])


def _figures(played: Sequence[tuple[str, Confirmed]], data: TuneResult) -> Table:
    wishes = wishes_of(data)
    return Table(
        "figures",
        "How those battles go",
        ("change", "a wins", "b wins", "rounds", *(words for words, _, _ in wishes.values())),
        [
            [
                name,
                *(share(each["rates"][key]["value"]) for key in ("a", "b")),
                amount(each["rounds"]["value"]),
                *(amount(each["wished"][key], key == LENGTH) for key in wishes),
            ]
            for name, each in played
            if "rates" in each
        ],
    )


def tune(data: TuneResult) -> list[Block]:
    entries, targets = data["proposals"] or data["nearest"], data["targets"]
    # Where both sides play strongly, they have adapted already.
    adapts = data["search"].get("judged") is None or any(
        each["adapted"]["score"] != each["score"] for e in entries for each in e["targets"]
    )
    sure = all(each.get("confirmed", True) for each in entries)
    labels = [f"{target['a']} v {target['b']}" for target in targets]
    played = [
        (name_of(e), e, label, each)
        for e in entries
        for label, each in zip(labels, e["targets"], strict=True)
    ]
    named = [f"{name} in {label}" if labels[1:] else name for name, _, label, _ in played]
    confirmed = [(name, each) for name, (*_, each) in zip(named, played, strict=True)]
    series: dict[str, Sequence[Estimate | None]] = {
        "with these strategies": [t["baseline"]["score"] for t in targets]
        + [each["score"] for *_, each in played],
        "when both sides adapt": [None] * len(targets)
        + [each["adapted"]["score"] for *_, each in played],
    }
    before = [f"as it stands{f': {label}' * bool(labels[1:])}" for label in labels]
    shares = [(t["baseline"]["stalemate"]["value"], 0.0) for t in targets]
    shares += [(each["stalemate"]["value"], each["adapted"]["stalemate"]) for *_, each in played]
    chart = Bars(
        [
            name + " (mostly stalemates)"
            if stalled(own)
            else name + " (mostly stalemates once they adapt)" * stalled(adapted)
            for name, (own, adapted) in zip([*before, *named], shares, strict=True)
        ],
        series if adapts else {"under strong play": series["with these strategies"]},
        "side a's score",
        line=(targets[0]["low"] + targets[0]["high"]) / 2,
    )
    return [
        Picture("tune", "The smallest fixes" if data["reached"] else "The nearest changes", chart),
        Table(
            "tune",
            ("Proposals" if data["reached"] else "The nearest")
            + (
                f", confirmed on fresh dice (seed {data['confirmed_with_seed']})"
                if sure
                else " so far"
            ),
            ("change", "points", "matchup", "score", "stalemate", "battles"),
            [
                [
                    name,
                    e["size"],
                    label,
                    score(each["score"]),
                    share(each["stalemate"]["value"]),
                    each["battles"],
                ]
                for name, e, label, each in played
            ],
        ),
        _figures(confirmed, data),
        adapted_table([(name, each["adapted"]) for name, each in confirmed] * adapts),
        Table(
            "slack",
            SLACK,
            ("change", "side a", "side b"),
            [
                [name, score(slack["a"]), score(slack["b"])]
                for name, each in confirmed
                if (slack := slack_in(each)) and (slack["a"]["high"] or slack["b"]["high"])
            ],
        ),
        Table(
            "roster",
            "What that does to the roster's other matchups",
            ("change", "a", "b", "before", "after", "stalemate", "difference"),
            [
                [
                    name_of(e),
                    r["a"],
                    r["b"],
                    score(r["baseline"]["score"]["value"]),
                    score(r["score"]["value"]),
                    share(r["stalemate"]["value"]),
                    gap(r["difference"]),
                ]
                for e in entries
                for r in e["roster"]
            ],
        ),
    ]
