"""The smallest fix that `tune` found, in a few sentences."""

from collections.abc import Iterator, Sequence

from analysis.present.blocks import ANSWER, Block, Table, Text, decimal, rounded
from analysis.present.expert import leaning
from analysis.present.scene import WORTH_A_WORD
from analysis.present.sentences import captain_note, pair_in, score_note, stands
from analysis.questions.tune.constraints import LENGTH
from analysis.questions.tune.result import Proposal, TargetRow, TuneResult
from analysis.results import Brief
from analysis.stats.estimates import exactly
from analysis.stats.summary import IN_ROUNDS, stalled
from sim.core.driver import SIDES
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.settings import key_in_words, settings_in_words, value_in_words
from sim.scenario.wording.words import listed, per_cent, plural, spaced
from sim.system import system_named

UNCONFIRMED = " That is a rough figure, as there was no time to confirm it."


def _order(key: str, was: object, to: object, data: TuneResult) -> str:
    name = key_in_words(key, system := system_named(data["system"]), _pair(data))
    if isinstance(to, bool):
        return f"turn {name} {value_in_words(to)}"
    verb = "change"
    if isinstance(was, int) and isinstance(to, int):
        verb = "raise" if to > was else "lower"
    return f"{verb} {name} from {value_in_words(was, key, system)} to {value_in_words(to, key, system)}"


def _pair(data: TuneResult) -> SideNames | None:
    return None if data["targets"][1:] else pair_in(data["targets"][0], data)


def change(entry: Proposal, data: TuneResult) -> str:
    """As an order."""
    orders = [_order(key, entry["was"][key], to, data) for key, to in entry["set"].items()]
    return listed(
        orders + [f"add the house rule {spaced(each)}" for each in entry.get("house_rules", [])]
    )


def wishes_of(data: TuneResult) -> dict[str, tuple[str, float, float]]:
    """By the key of its measure: each in words, and its range."""
    wishes, found = data.get("wishes"), {}
    if wishes and (rounds := wishes["rounds"]):
        found[LENGTH] = f"battles of {rounds[0]} to {rounds[1]} rounds", IN_ROUNDS, 1.0
    for each in wishes["require"] if wishes else ():
        found[each["key"]] = each["key"], each["low"], each["high"]
    return found


def _aim(target: TargetRow, data: TuneResult) -> str:
    pair = pair_in(target, data)
    span = f"{100 * target['low']:.3g}% to {100 * target['high']:.3g}%"
    return f"{pair.introduced(0)} a score of {span} against {pair.introduced(1)}"


def _then(data: TuneResult, best: Proposal) -> str:
    if not ((pair := _pair(data)) and "rates" in best):
        return f"{'the scores are' if best['targets'][1:] else 'the score is'} {listed([stands(each) for each in best['targets']])}"
    a, b = (per_cent(best["rates"][key]["value"]) for key in SIDES)
    stalemates = best["stalemate"]["value"]
    return (
        f"{pair[0]} wins {a} and {pair[1]} {b}"
        f"{f', with {per_cent(stalemates)} stalemates' if stalemates >= WORTH_A_WORD else ''}, "
        f"in about {plural(round(best['rounds']['value'] or 0), 'round')}"
    )


def stopped(data: TuneResult) -> str:
    if not (ended := data["search"].get("stopped")):
        return ""
    how = "interrupted" if ended["by"] == "interrupt" else "stopped at the time limit"
    return f"The search was {how}, so this is the best so far. "


def _not_reached(data: TuneResult, best: Proposal, aims: str) -> str:
    missed = [
        f" It misses the wish for {spaced(words)}, with {decimal(value, 2)} where {low:g} to {high:g} was asked."
        for key, (words, low, high) in wishes_of(data).items()
        for value in [each["wished"][key]["value"] for each in best["targets"]]
        if value is None or not low <= value <= high
    ]
    return (
        f"No change that was tried gives {aims} with at most {per_cent(data['max_stalemate'])} "
        f"stalemates{', and meets the wishes' if wishes_of(data) else ''}. The nearest is to "
        f"{change(best, data) or 'change nothing'}. Then {_then(data, best)}.{''.join(missed)}"
        f"{'' if best.get('confirmed', True) else UNCONFIRMED}"
    )


def verdict(data: TuneResult) -> str:
    if not (best := next(iter(data["proposals"] or data["nearest"]), None)):
        return "No candidate makes a legal matchup."
    aims = listed([_aim(each, data) for each in data["targets"]])
    played = zip(best["targets"], data["targets"], strict=True)
    doubted = "".join(leaning(each, pair_in(target, data)) for each, target in played)
    if not data["reached"]:
        return stopped(data) + _not_reached(data, best, aims) + doubted
    if any(stalled(each["stalemate"]["value"]) for each in best["targets"]):
        doubted += " Most of those battles are stalemates, so usually neither side wins."
    if not (order := change(best, data)):
        return f"No change is needed to give {aims}: {_then(data, best)}.{doubted}"
    return f"{stopped(data)}To give {aims}, {order}. Then {_then(data, best)}.{doubted}"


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
        else f"Every change of up to {plural(search['complete_to_size'], 'point')} was tried; larger ones grew from the most promising, so a better fix may exist."
    )
    return f"{search['candidates']:,} candidates took {search['battles']:,} battles. {how}"


def _warnings(data: TuneResult) -> Iterator[Text]:
    for entry in data["proposals"]:
        for game in (each["adapted"] for each in entry["targets"] if each["undone"]):
            yield Text(
                f"If you {change(entry, data) or 'change nothing'}, players who adapt undo that: the score goes to "
                f"{stands({'score': game['score'], 'stalemate': exactly(game['stalemate'])})}.",
                "warning" if entry is data["proposals"][0] else "item",
            )
    entries = data["proposals"]
    if data["search"].get("judged") and entries and not entries[0]["in_character"]:
        kept = next((each for each in entries if each["in_character"]), None)
        instead = "None that keeps both in character was found."
        if kept:
            instead = f"To keep both in character, {change(kept, data)}."
        yield Text(f"The first changes what kind of ship one of them is. {instead}", "item")
    if not all(each.get("confirmed", True) for each in data["targets"]):
        yield Text(
            "The score as it stands is from a glance, with captains who have not trained.", "item"
        )


def _unchecked(data: TuneResult) -> list[Block]:
    if (left_out := data["search"].get("pairs_left_out", 0)) == 0:
        return []
    which = f"{left_out} of the roster's other matchups" if left_out else "The rest of the roster"
    how = "Save the fix with --out fix.toml, and give that to compare as a --variant."
    return [Text(f"{which} went unchecked. {how}", "note", in_browser=f"{which} went unchecked.")]


def tune(data: TuneResult) -> list[Block]:
    system, targets = system_named(data["system"]), data["targets"]
    played: list[tuple[str, Sequence[Brief]]] = [
        ("no change", [each["baseline"] for each in targets])
    ]
    for entry in data["proposals"] or data["nearest"]:
        values = [settings_in_words(entry["set"], system, _pair(data))] if entry["set"] else []
        if said := listed([*map(spaced, entry.get("house_rules", [])), *values]):
            played.append((said, entry["targets"]))
    columns = (
        [pair_in(each, data).title for each in targets] if targets[1:] else ["score", "stalemates"]
    )
    rows = [
        [
            name,
            *(rounded(each["score"]) for each in own),
            *([] if own[1:] else [rounded(own[0]["stalemate"])]),
        ]
        for name, own in played
    ]
    return [
        Text(verdict(data), "lead"),
        *_warnings(data),
        Table(
            ANSWER,
            "The smallest fixes" if data["reached"] else "The nearest changes",
            ("with", *columns),
            rows,
        ),
        Text(_how_far(data), "note"),
        *_unchecked(data),
        score_note(data["goal"]),
        *captain_note(data),
    ]
