"""A scene in plain words."""

from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import LESS_HURT, STALEMATE
from sim.scenario.scene.referee import DRIVEN_OFF, FEATS, GOT_AWAY, OBJECTIVE, OUT_OF_ROUNDS

_UNDECIDED: dict[str, str] = {
    STALEMATE: "it is a stalemate",
    LESS_HURT: "the less hurt side wins on points",
    "a": "side a wins",
    "b": "side b wins",
}


def called(matchup: Matchup, side: int) -> str:
    """What a sentence calls a side: the sloop, or side b (2xsloop)."""
    own = matchup.sides[side]
    if own.ships[1:]:
        return f"side {SIDES[side]} ({own.fleet})"
    name = own.fleet if own.fleet.lower().startswith("the ") else f"the {own.fleet}"
    return f"{name} ({SIDES[side]})" if own.fleet == matchup.sides[1 - side].fleet else name


def feat(matchup: Matchup, side: int, ending: str) -> str:
    """What a side has done, that wins a scene with this ending."""
    scene, scenes = matchup.scene, matchup.system.scenes
    assert scene and scenes
    if ending == OBJECTIVE or (ending == GOT_AWAY and scene.is_won_by_flight(side)):
        if own := (scene.a_feat, scene.b_feat)[side]:
            return own
        if ending == OBJECTIVE:
            return "does what it came for"
    if ending == GOT_AWAY and matchup.sides[side].ships[1:]:
        return "gets ships away"
    loser = called(matchup, 1 - side) if not matchup.sides[1 - side].ships[1:] else "every enemy"
    if ending == DRIVEN_OFF and matchup.sides[1 - side].ships[1:]:
        loser = "the enemy"
    if ending == OUT_OF_ROUNDS and scene.is_won_by_flight(1 - side):
        return f"holds {called(matchup, 1 - side)} until the rounds run out"
    if ending in matchup.ruled_out:
        return f"beats {loser} by the house rule {matchup.ruled_out[ending].name}"
    return {**FEATS, **scenes.feats}[ending].replace("{}", loser)


def flights(matchup: Matchup) -> str | None:
    """The ending in which a ship gets away, where the rules count that as no win."""
    return None if matchup.scene or GOT_AWAY not in matchup.endings else GOT_AWAY


def setting(matchup: Matchup) -> str:
    """What decides its scene; empty if it has none."""
    if not (scene := matchup.scene):
        return ""
    said = [f"The scene is {scene.name}." if scene.name else "", scene.question]
    said += [scenes.opening(matchup)] if (scenes := matchup.system.scenes) else []
    for side, key in enumerate(SIDES):
        if where := matchup.may_flee[side]:
            said.append(f"Side {key} may {_FLIGHT.get(where.text, f'flee if {where.text}')}.")
    for side, key in enumerate(SIDES):
        if wins := scene.wins(side):
            said.append(f"Side {key} wins as soon as {_plainly(wins.text)}.")
    rounds = matchup.rules.max_rounds
    left = ", or if a side's ships leave first" if any(matchup.may_flee) else ""
    said.append(f"After {rounds} round{'s' * (rounds > 1)}{left}, {_UNDECIDED[scene.undecided]}.")
    return " ".join(filter(None, said))


_FLIGHT = {
    "true": "flee from long range",
    "false": "never flee",
    "has_closed": "flee from long range, once it has been at close range",
    "merchant": "flee from long range with its merchants alone",
}


def _plainly(condition: str) -> str:
    """Those of the built-in scenes. A user's own is best told as it was written."""
    for key in SIDES:
        known = {
            f"2 * {key}.fled > {key}.ships": f"more than half of {key}'s ships have fled",
            f"2 * {key}.merchants_out >= {key}.merchants": f"half of {key}'s merchants are out",
            f"2 * {key}.merchants_fled > {key}.merchants": (
                f"more than half of {key}'s merchants have fled"
            ),
        }
        if condition in known:
            return known[condition]
    return condition
