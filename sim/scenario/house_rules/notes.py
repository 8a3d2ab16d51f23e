"""What a result should say of scripts and house rules that do not know each other."""

from collections.abc import Iterator

from sim.scenario.house_rules.names import ACTION, SUPPORT
from sim.scenario.matchup import Matchup
from sim.scenario.wording.words import spaced


def strangers(matchup: Matchup) -> Iterator[str]:
    if not matchup.system.house_parts:
        return
    questions = matchup.questions
    known = {name for each in questions.values() for name in each.names}
    for side in matchup.sides:
        script = side.strategy
        absent = [each for each in script.actions if each not in questions[ACTION].options]
        tracks = sorted({n.rpartition(".")[2] for n in script.reads - known if " " not in n})
        if absent:
            yield (
                f"The script {spaced(script.name)} names {spaced(', '.join(absent))}, which these rules lack, so "
                f"{'they are' if absent[1:] else 'it is'} passed over."
            )
        ours = [*matchup.system.questions[SUPPORT].options] if SUPPORT in questions else []
        supports = [*ours, *(each.key for each in matchup.house.supports)]
        for name in (each for each in script.named_for(SUPPORT) if each not in supports):
            yield (
                f"The script {spaced(script.name)} names {spaced(name)} as a support, and it is "
                "passed over: only an action with support = true is one."
            )
        if tracks:
            yield (
                f"The script {spaced(script.name)} reads {spaced(', '.join(tracks))}, which these rules lack. "
                "Such a track reads 0."
            )
    for move in matchup.house.actions:
        sides = {side for side, index in matchup.places if matchup.covers(move.ship, side, index)}
        idle = {side for side in sides if not _may_take(move.key, matchup, side)}
        if idle and idle != sides:
            script = matchup.sides[min(idle)].strategy
            yield f"The script {spaced(script.name)} never chooses {move.title}."
        elif idle:
            yield (
                f"No side's script ever chooses {move.title}. To see what it is worth, let the sides "
                "play expert, or add it to a strategy's actions."
            )


def _may_take(action: str, matchup: Matchup, side: int) -> bool:
    strategy = matchup.sides[side].strategy
    if not strategy.scripted or action in strategy.actions:
        return True
    if matchup.has_supporters(side) and action in strategy.named_for(SUPPORT):
        return any(action == each.key for each in matchup.house.supports)
    return action in matchup.system.last_resorts(matchup, side)
