"""A scene in plain words."""

from collections.abc import Sequence

from sim.core.driver import SIDES
from sim.scenario.conditions import Expression
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import LESS_HURT, STALEMATE
from sim.scenario.scene.referee import DRIVEN_OFF, FEATS, GOT_AWAY, OBJECTIVE, OUT_OF_ROUNDS
from sim.scenario.wording.conditions import condition_in_words
from sim.scenario.wording.names import SideNames, owning
from sim.scenario.wording.phrasebook import Phrasebook
from sim.scenario.wording.words import capital, plural, spaced

_FLIGHT = {
    "true": "may flee from {} range",
    "false": "may never flee",
    "has_closed": "may flee from {} range, once it has been at close range",
    "merchant": "may flee from {} range with its merchants alone",
}
_STANDINGS = Phrasebook(
    nouns={
        "ships": "the number of {its} ships at the start",
        "merchants": "the number of {its} merchants at the start",
        "afloat": "the number of {its} ships still in the battle",
        "out": "the number of {its} ships that are out",
        "fled": "the number of {its} ships that have fled",
        "merchants_out": "the number of {its} merchants that are out",
        "merchants_fled": "the number of {its} merchants that have fled",
        "wounds": "the percentage of {its} hull that is used up",
    }
)


def feat(matchup: Matchup, side: int, ending: str, other: str = "") -> str:
    """What a side has done, that wins a scene with this ending. `other` names the loser."""
    scene, scenes = matchup.scene, matchup.system.scenes
    assert scene and scenes
    if ending == OBJECTIVE or (ending == GOT_AWAY and scene.is_won_by_flight(side)):
        if own := (scene.a_feat, scene.b_feat)[side]:
            return own
        if ending == OBJECTIVE:
            return "does what it came for"
    if ending == GOT_AWAY and matchup.sides[side].ships[1:]:
        return "gets ships away"
    other = other or SideNames.of(matchup)[1 - side]
    loser = scenes.beaten_fleet if matchup.sides[1 - side].ships[1:] else other
    if ending == DRIVEN_OFF and matchup.sides[1 - side].ships[1:]:
        loser = "the enemy"
    if ending == OUT_OF_ROUNDS and scene.is_won_by_flight(1 - side):
        return f"holds {other} until the rounds run out"
    if ending in matchup.ruled_out:
        return f"beats {loser} by the house rule {matchup.ruled_out[ending].title}"
    return {**FEATS, **scenes.feats}[ending].replace("{}", loser)


def setting(matchup: Matchup, names: Sequence[str] = ()) -> str:
    """What decides its scene; empty if it has none. `names` are others for the two sides."""
    if not ((scene := matchup.scene) and (scenes := matchup.system.scenes)):
        return ""
    pair = SideNames.of(matchup)
    names = names or [pair[0], pair[1]]
    said = [f"The scene is {spaced(scene.name)}." if scene.name else "", scene.question]
    said.append(scenes.opening(matchup))
    for name, where in zip(names, matchup.may_flee, strict=True):
        if where:
            own = f"may flee if {condition_in_words(where, matchup.system.phrases)}"
            usual = _FLIGHT.get(where.text, "").format(scenes.flees_from)
            said.append(f"{capital(name)} {usual or own}.")
    for side, name in enumerate(names):
        if wins := scene.wins(side):
            said.append(
                f"{capital(name)} wins as soon as {_objective(wins, matchup, side, names)}."
            )
    undecided: dict[str, str] = {
        STALEMATE: "it is a stalemate",
        LESS_HURT: "the less hurt side wins on points",
        **{key: f"{name} wins" for key, name in zip(SIDES, names, strict=True)},
    }
    left = ", or if a side's ships leave first" if any(matchup.may_flee) else ""
    rounds = plural(matchup.rules.max_rounds, "round")
    said.append(f"After {rounds}{left}, {undecided[scene.undecided]}.")
    return " ".join(filter(None, said))


def _objective(wins: Expression, matchup: Matchup, winner: int, names: Sequence[str]) -> str:
    for side, key in enumerate(SIDES):
        its = "its" if side == winner else owning(names[side])
        fled = f"more than half of {its} ships have fled"
        if side == winner and not matchup.sides[side].ships[1:]:
            fled = "it has fled"
        built_in = {
            f"2 * {key}.fled > {key}.ships": fled,
            f"2 * {key}.merchants_out >= {key}.merchants": f"half of {its} merchants are out",
            f"2 * {key}.merchants_fled > {key}.merchants": f"more than half of {its} merchants have fled",
        }
        if wins.text in built_in:
            return built_in[wins.text]
    return condition_in_words(wins, _STANDINGS, {"": "", **dict(zip(SIDES, names, strict=True))})
