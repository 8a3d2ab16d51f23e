"""What each house rule changes, whom it helps and why, in a few sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from analysis.present import house
from analysis.present.blocks import ANSWER, Block, Table, Text, rounded
from analysis.present.sentences import (
    NOTABLE,
    captain_note,
    change_cell,
    pair_in,
    score_note,
    scores,
    stands,
    verdict_cell,
)
from analysis.questions.compare.result import CompareResult, RosterResult, VariantResult
from analysis.results import DECIDED, BattleResult
from analysis.stats.summary import look_up, standing
from sim.core.driver import SIDES
from sim.errors import fold
from sim.scenario.matchup import Matchup, Written
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.settings import settings_in_words
from sim.scenario.wording.words import listed, per_cent, plural, some_of
from sim.system import System, system_named

_MOST_SHIFTS = 3


def rule_in_words(variant: VariantResult, pair: SideNames | None = None) -> str:
    system = system_named(variant["result"]["system"])
    return name_in_words(variant["name"], variant["set"], system, pair)


def name_in_words(name: str, layer: Written, system: System, pair: SideNames | None = None) -> str:
    """A variant's name is what was typed: files, our own house rules and settings, joined by +."""
    if " " in name and "=" not in name:  # the user's own words
        return name
    typed = {fold(each) for each in re.findall(r"([^.=,+]+)=", name)}
    values = {k: v for k, v in layer.items() if k.rpartition(".")[2] in typed}
    parts = [re.sub(r"\.(toml|json)$", "", each).replace("_", " ") for each in name.split("+")]
    named = [each for each in parts if "=" not in each and not each.isdigit()]
    return listed([*named, *([settings_in_words(values, system, pair)] if values else [])]) or name


def _shifts(
    before: BattleResult, after: BattleResult, pair: SideNames
) -> Iterator[tuple[float, str]]:
    """How play changes, each with its size."""
    was, now = (each["rates"]["stalemate"]["value"] for each in (before, after))
    yield (
        abs(now - was) / NOTABLE,
        f"{per_cent(now)} of battles are stalemates (not {per_cent(was)})",
    )
    shares = {each.key: each.share for each in Matchup.from_dict(before).metrics["a"]}
    for telltale, side in product(system_named(before["system"]).measures.telltales, (0, 1)):
        found = (look_up(each["metrics"][SIDES[side]], telltale.key) for each in (before, after))
        was, now = ((each and each["value"]) or 0.0 for each in found)
        old, new = (
            per_cent(each) if shares[telltale.key] else f"{each:.1f}" for each in (was, now)
        )
        yield (
            abs(now - was) / telltale.notable,
            f"{pair[side]} {telltale.words.format(new)} (not {old})",
        )


def _why(before: BattleResult, after: BattleResult, pair: SideNames) -> list[Block]:
    largest = sorted(_shifts(before, after, pair), reverse=True)[:_MOST_SHIFTS]
    said = [text for size, text in largest if size >= 1]
    return [Text(f"With it, {listed(said)}.")] if said else []


def _effect(before: BattleResult, variant: VariantResult, pair: SideNames) -> str:
    """To follow "With the rule,"."""
    was, now = stands(standing(before)), stands(standing(variant["result"]))
    helped = pair[DECIDED.index(variant["verdict"])]
    moved = f"goes from {was} to {now}" if was != now else f"moves by under a point, from {was}"
    return f"the score of {pair.introduced(0)} against {pair.introduced(1)} {moved}, so it helps {helped}."


def _verdict(data: CompareResult, top: VariantResult, pair: SideNames) -> str:
    baseline, variants = data["baseline"], data["variants"]
    if top["verdict"] in DECIDED:
        most = "The largest change: with" if variants[1:] else "With"
        return f"{most} {rule_in_words(top, pair)}, {_effect(baseline, top, pair)}"
    if untried := [rule_in_words(v, pair) for v in variants if v["verdict"] == "not tried"]:
        said = f"We cannot say what {listed(untried, 'or')} does, as no side took its action."
    elif not any(each["came_into_play"] for each in variants):
        said = f"{'No variant' if variants[1:] else 'The variant never'} came into play."
    elif variants[1:]:
        said = "Every variant is too close to call."
    else:
        said = f"With {rule_in_words(top, pair)}, it is too close to call whom that helps."
    return f"{said} As the rules stand, {scores(pair, standing(baseline))}."


def _idle(names: Sequence[str], where: str) -> list[Block]:
    if not names:
        return []
    return [
        Text(
            f"Warning: with {some_of(names, 5, 'or')}, no battle {where} went differently.",
            "warning",
        )
    ]


def _notes(data: CompareResult) -> Iterator[str]:
    """One that holds only under some of the rules says which."""
    pair = pair_in(data["baseline"])
    runs = {"": data["baseline"], **{rule_in_words(v, pair): v["result"] for v in data["variants"]}}
    for note in dict.fromkeys(note for each in runs.values() for note in each["notes"]):
        names = [name for name, each in runs.items() if note in each["notes"]]
        if "" not in names:
            yield f"With {listed(names, 'or')}: {note}"
        else:
            yield f"As the rules stand: {note}" if runs.keys() - names else note


def _size(variant: VariantResult) -> tuple[bool, float]:
    return variant["verdict"] in DECIDED, abs(variant["difference"]["value"])


def compare(data: CompareResult) -> list[Block]:
    baseline, pair = data["baseline"], pair_in(data["baseline"])
    variants = sorted(data["variants"], key=_size, reverse=True)
    played = [("the rules as they stand", baseline, None, "")] + [
        (rule_in_words(v, pair), v["result"], v["difference"], verdict_cell(v["verdict"], pair))
        for v in variants
    ]
    rows = [
        [
            name,
            rounded(each["score"]),
            change and change_cell(baseline["score"], each["score"], change),
            rounded(each["rates"]["stalemate"]),
            verdict,
        ]
        for name, each, change, verdict in played
    ]
    return [
        Text(_verdict(data, variants[0], pair), "lead"),
        *_idle(
            [rule_in_words(v, pair) for v in variants if not v["came_into_play"]], "of this matchup"
        ),
        *(
            _why(baseline, variants[0]["result"], pair)
            if _size(variants[0])[0] or not variants[1:]
            else ()
        ),
        *(
            Text(f"With {rule_in_words(each, pair)}: {said}" if variants[1:] else said, "item")
            for each in variants
            for said in house.verdicts(each["result"])
        ),
        Table(
            ANSWER,
            f"For {pair[0]}, over {plural(baseline['battles'], 'battle')} each",
            ("with", "score", "change", "stalemates", "verdict"),
            rows,
        ),
        *(Text(note, "note") for note in _notes(data)),
        score_note(baseline["goal"]),
        *captain_note(baseline),
    ]


def compare_roster(data: RosterResult) -> list[Block]:
    matchups = data["matchups"]
    trials = [(each["baseline"], variant) for each in matchups for variant in each["variants"]]
    trials.sort(key=lambda trial: _size(trial[1]), reverse=True)
    by_rule: dict[str, list[VariantResult]] = {}
    for _, variant in trials:
        by_rule.setdefault(rule_in_words(variant), []).append(variant)
    (before, top), over = trials[0], f"Over {plural(len(matchups), 'matchup')}"
    pair, lead = pair_in(before), f"{over}, every change is too close to call."
    if top["verdict"] in DECIDED:
        lead = (
            f"{over}, the largest change: with {rule_in_words(top)}, {_effect(before, top, pair)}"
        )
    rows = [
        [
            rule_in_words(variant),
            pair_in(each).title,
            rounded(each["score"]),
            rounded(variant["result"]["score"]),
            verdict_cell(variant["verdict"], pair_in(each)),
        ]
        for each, variant in trials
    ]
    idle = [name for name, own in by_rule.items() if not any(v["came_into_play"] for v in own)]
    return [
        Text(lead, "lead"),
        *_idle(idle, "of the roster"),
        *(_why(before, top["result"], pair) if top["verdict"] in DECIDED else ()),
        *(
            Text(f"With {name}: {said}", "item")
            for name, own in by_rule.items()
            for said in house.across([each["result"] for each in own])
        ),
        Table(
            ANSWER,
            "The score of the first ship, by the size of the change",
            ("with", "matchup", "before", "after", "verdict"),
            rows,
        ),
        *(
            Text(note, "note")
            for note in dict.fromkeys(n for each in matchups for n in _notes(each))
        ),
        score_note(before["goal"]),
    ]
