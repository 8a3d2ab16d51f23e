"""What became of the new actions and the triggers of house rules, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from analysis.present.scene import WORTH_A_WORD
from analysis.present.sentences import pair_in
from analysis.results import BattleResult
from analysis.stats.usage import ALWAYS, NEVER, SELDOM, is_explored
from sim.core.driver import SIDES, SideKey
from sim.scenario.house_rules.definition import SECTION, Move
from sim.scenario.matchup import Matchup
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import capital, listed, per_cent


def _share(data: BattleResult, side: str, move: Move, name: str) -> str:
    return per_cent(data["metrics"][side][SECTION + move.key][name]["value"] or 0)


def _total(data: BattleResult, side: str, move: Move, name: str) -> int:
    return data["metrics"][side][SECTION + move.key][name]["total"]


def _of_a_side(data: BattleResult, side: SideKey, move: Move, use: str) -> str:
    who = capital(pair_in(data)[SIDES.index(side)])
    if use == NEVER:
        return (
            f"{who} never {'takes it' if _total(data, side, move, 'legal') else 'gets the chance'}."
        )
    battles, chosen, works = (
        _share(data, side, move, name) for name in ("battles", "chosen", "works")
    )
    if use == SELDOM:
        return f"{who} takes it in {battles} of battles."
    said = f"{who} takes it on {chosen} of the turns when it may, in {battles} of battles"
    return f"{said}." if move.roll is None else f"{said}; it works {works} of the time."


def _ends(data: BattleResult, matchup: Matchup, move: Move) -> str:
    """The first share is that of the table of endings, where a ship that its hit sinks is taken out."""
    own = (key for key, rule in matchup.ruled_out.items() if rule.key == move.key)
    ends = sum(data["endings"][key]["value"] or 0.0 for key in own)
    blows = sum(_total(data, key, move, "ends") for key in SIDES) - round(ends * data["battles"])
    share = max(blows, 0) / data["battles"]
    more = per_cent(share)
    if not ends:
        return f"deals the last blow in {more} of battles" if blows > 0 else ""
    said = f"ends {per_cent(ends)} of battles"
    return f"{said}, and deals the last blow in another {more}" if share >= WORTH_A_WORD else said


def _is_explored(data: BattleResult, move: Move) -> bool:
    return is_explored(Matchup.from_dict(data), data["new_actions"][move.key])


def _summed_up(move: Move, usage: dict[str, str], explored: bool, pair: SideNames) -> str:
    if not explored and SELDOM not in usage.values():
        return f"The action {move.title} was not tried, so this does not show what it is worth."
    if not {*usage.values()} - {NEVER, SELDOM}:
        return f"The action {move.title} is {SELDOM if SELDOM in usage.values() else NEVER}."
    if always := [pair[SIDES.index(key)] for key, use in usage.items() if use == ALWAYS]:
        return f"For {listed(always)}, {move.title} {ALWAYS} wherever it is legal."
    return f"The action {move.title} is used at times, and not always."


def verdicts(data: BattleResult) -> Iterator[str]:
    matchup = Matchup.from_dict(data)
    for move in {each.key: each for each in matchup.house.moves}.values():
        if not move.on:
            usage = data["new_actions"][move.key]
            sides = (_of_a_side(data, key, move, usage[key]) for key in SIDES if key in usage)
            said = [
                _summed_up(move, usage, _is_explored(data, move), SideNames.of(matchup)),
                *sides,
            ]
            yield " ".join([*said, f"It {ends}."] if (ends := _ends(data, matchup, move)) else said)
        elif not any(_total(data, key, move, "works") for key in SIDES):
            set_off = any(_total(data, key, move, "used") for key in SIDES)
            yield f"The trigger {move.title} {'never takes effect' if set_off else 'is never set off'}."
        elif ends := _ends(data, matchup, move):
            yield f"The trigger {move.title} {ends}."


def across(results: Sequence[BattleResult]) -> Iterator[str]:
    """Over several matchups under one set of rules."""
    for move in Matchup.from_dict(results[0]).house.actions:
        usage = [{*each["new_actions"][move.key].values()} for each in results]
        found = Counter(ALWAYS if ALWAYS in e else bool(e - {NEVER, SELDOM}) for e in usage)
        if found[False] == len(usage):
            explored = all(_is_explored(each, move) for each in results)
            yield _summed_up(
                move, {each: each for own in usage for each in own}, explored, pair_in(results[0])
            )
        else:
            always = f" In {found[ALWAYS]}, it {ALWAYS} wherever it is legal, for a side at least."
            used = f"The action {move.title} is used in {len(usage) - found[False]} of {len(usage)} matchups."
            yield used + always * bool(found[ALWAYS])
