"""The result of `tune`."""

from collections.abc import Iterator, Sequence

from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    gap,
    listed,
    percent,
    score,
    settings,
    share,
)
from analysis.present.expert import SLACK, leaning, slack_in
from analysis.questions.battle.view import captain_note
from analysis.questions.compare.view import adapted_table, stands
from analysis.questions.tune.constraints import LENGTH
from analysis.questions.tune.result import Confirmed, Proposal, TuneResult
from analysis.results import Estimate
from analysis.stats.summary import IN_ROUNDS, stalled
from sim.scenario.settings.fields import written

_UNCONFIRMED = " That is a rough figure, as there was no time to confirm it."


def change(entry: Proposal) -> str:
    """As an order."""
    keys = [
        f"{key} from {written(entry['was'][key])} to {written(to)}"
        for key, to in entry["set"].items()
    ]
    named = entry.get("house_rules", [])
    parts = [f"change {listed(keys)}"] if keys else []
    parts += [f"add the house rule{'s' * bool(named[1:])} {listed(named)}"] if named else []
    return ", and ".join(parts)


def name_of(entry: Proposal) -> str:
    named = entry.get("house_rules", [])
    return ", ".join([*named, *([settings(entry["set"])] if entry["set"] or not named else [])])


def _wishes(data: TuneResult) -> dict[str, tuple[str, float, float]]:
    """By the key of its measure: each in words, and its range."""
    wishes, found = data.get("wishes"), {}
    if wishes and (rounds := wishes["rounds"]):
        found[LENGTH] = f"battles of {rounds[0]} to {rounds[1]} rounds", IN_ROUNDS, 1.0
    for each in wishes["require"] if wishes else ():
        found[each["key"]] = each["key"], each["low"], each["high"]
    return found


def _plays(each: Confirmed) -> str:
    rates = each["rates"]
    return (
        f"side a wins {percent(rates['a']['value'])} and side b {percent(rates['b']['value'])}, "
        f"with {percent(each['stalemate']['value'])} stalemates, in {decimal(each['rounds']['value'], 1)} rounds on average"
    )


def _stopped(data: TuneResult) -> str:
    if not (stopped := data["search"].get("stopped")):
        return ""
    how = "interrupted" if stopped["by"] == "interrupt" else "stopped at the time limit"
    return f"The search was {how}, so this is the best so far. "


def verdict(data: TuneResult) -> str:
    aims = listed(
        [f"{t['a']} v {t['b']} at {t['low']:.3g} to {t['high']:.3g}" for t in data["targets"]]
    )
    best = next(iter(data["proposals"] or data["nearest"]), None)
    if best is None:
        return "No candidate makes a legal matchup."
    scores = listed([stands(each) for each in best["targets"]])
    doubted = "".join(map(leaning, best["targets"]))
    if not data["reached"]:
        missed = [
            f" It misses the wish for {words}, with {decimal(value, 2)} where {low:g} to {high:g} was asked."
            for key, (words, low, high) in _wishes(data).items()
            for value in [each["wished"][key]["value"] for each in best["targets"]]
            if value is None or not low <= value <= high
        ]
        return (
            f"{_stopped(data)}No change that was tried puts {aims} with at most "
            f"{percent(data['max_stalemate'])} stalemates{', and meets the wishes' * bool(_wishes(data))}. "
            f"The nearest is {name_of(best)}, which scores {scores}.{''.join(missed)}{doubted}"
        ) + _UNCONFIRMED * (not best.get("confirmed", True))
    if any(stalled(each["stalemate"]["value"]) for each in best["targets"]):
        doubted += " Most of those battles are stalemates, so usually neither side wins."
    if not change(best):
        return f"No change is needed to put {aims}: it scores {scores}.{doubted}"
    then = f"It then scores {scores}"
    if data["search"].get("judged") and not best["targets"][1:]:
        then = f"Then {_plays(best)}: a score of {decimal(best['score']['value'])}"
    return f"{_stopped(data)}To put {aims}, {change(best)}. {then}.{doubted}"


def _how_far(data: TuneResult) -> str:
    search = data["search"]
    complete = search["complete_to_size"] >= max(
        (entry["size"] for entry in data["proposals"]), default=10**9
    )
    if (judged := search.get("judged")) is not None:
        largest = max((entry["size"] for entry in data["proposals"][:1]), default=10**9)
        whole = search["complete_to_size"] >= largest - 1 or judged >= search["grid"]
        return (
            f"{search['candidates']:,} candidates had a glance, and {judged:,} were then solved or learned. "
            + ("No smaller change will do." if whole and data["reached"] else "")
            + ("" if whole else "A glance can mislead, so a better fix may exist.")
        ).strip()
    how = (
        "Every smaller change was tried."
        if complete
        else "That was the whole grid."
        if search["candidates"] >= search["grid"] and not search.get("stopped")
        else "A better fix may exist."
        if search["complete_to_size"] < 0
        else f"Every change of up to {search['complete_to_size']} points was tried; larger ones grew from the most promising, so a better fix may exist."
    )
    return f"{search['candidates']:,} candidates took {search['battles']:,} battles. {how}"


def _remarks(data: TuneResult) -> Iterator[Text]:
    search, entries = data["search"], data["proposals"]
    if search.get("judged") and entries and not entries[0]["in_character"]:
        kept = next((each for each in entries if each["in_character"]), None)
        yield Text(
            "That changes what kind of ship one of them is. "
            + (
                f"To keep both in character, {change(kept)}."
                if kept
                else "None that keeps both in character was found."
            ),
            "item",
        )
    if not all(each.get("confirmed", True) for each in data["targets"]):
        yield Text(
            "The score as it stands is from a glance, with captains who have not trained.", "item"
        )
    if (left_out := search.get("pairs_left_out", 0)) != 0:
        which = (
            f"{left_out} of the roster's other matchups" if left_out else "The rest of the roster"
        )
        yield Text(
            f"{which} went unchecked. Save the fix with --out fix.toml, and give that to compare as a --variant.",
            "note",
        )


def _figures(played: Sequence[tuple[str, Confirmed]], data: TuneResult) -> Table:
    wishes = _wishes(data)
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
        Text(verdict(data), "lead"),
        *(
            Text(
                f"Warning: players who adapt undo {name}: the score goes to {decimal(each['adapted']['score']['value'])}, with {percent(each['adapted']['stalemate'])} stalemates.",
                "item",
            )
            for name, each in confirmed
            if each["undone"] and data["reached"]
        ),
        *(each for each in _remarks(data) if each.style == "item"),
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
        Text(_how_far(data), "note"),
        *(each for each in _remarks(data) if each.style == "note"),
        *captain_note(data),
    ]
