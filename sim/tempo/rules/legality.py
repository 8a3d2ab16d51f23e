"""What is legal wherever a tempo strategy is asked, so that a handout can leave out the rest."""

from itertools import product

from sim.scenario.matchup import Matchup
from sim.scenario.strategy.reachable import Circumstances
from sim.tempo.rules.characters import ATTACKS, DECIDE, WITHER
from sim.tempo.rules.questions import ATTACK, QUESTIONS, USES
from sim.tempo.rules.switches import FLEE, RANGES


def allows_flight(matchup: Matchup) -> bool:
    """For any ship."""
    usual = bool(matchup.rules.written["allow_flee"])
    return any(usual if each is None else each.text != "false" for each in matchup.may_flee)


def is_plain_duel(matchup: Matchup) -> bool:
    """One ship against one, with no listed characters and no way to leave."""
    return matchup.is_duel and not matchup.has_characters and not allows_flight(matchup)


def _is_asked(matchup: Matchup, key: str) -> bool:
    sizes = [len(ship.characters) for side in matchup.sides for ship in side.ships]
    return {
        "target": not matchup.is_duel,
        "victim_ship": not matchup.is_duel and any(sizes),
        "victim": max(sizes) > 1
        and all(any(s.characters for s in each.ships) for each in matchup.sides),
        ATTACK: any(sizes),
    }.get(key, True)


def _settled(matchup: Matchup) -> tuple[set[str], dict[str, int]]:
    """The options that are never legal in these battles, and the names that are always 0."""
    aboard = [c for side in matchup.sides for ship in side.ships for c in ship.characters]
    closed, zeros = set[str](), list[str]()
    if not allows_flight(matchup):
        closed.add(FLEE)
        zeros += ["may_flee", "wins_by_fleeing"]
    if not any(each.written["captain"] for each in aboard):
        closed.add(ATTACK)
    if not all(any(ship.characters for ship in side.ships) for side in matchup.sides):
        closed |= {WITHER, DECIDE}
    zeros += [] if aboard else ["characters", "characters_attack", "characters_health", "routed"]
    zeros += ["allies"] if matchup.is_duel else []
    return closed, {whose + name: 0 for name in zeros for whose in ("", "enemy.")}


def circumstances(matchup: Matchup, key: str) -> list[Circumstances]:
    """An effect or a Charm is never sure, as it has to be paid for."""
    if not _is_asked(matchup, key):
        return []
    found, (never, zeros) = [], _settled(matchup)
    options = QUESTIONS[key].options if key in QUESTIONS else ()
    for band, ready in product(range(len(RANGES)), (False, True)):
        closed = never | ({"ready", "ready_weapons"} if ready else {"fire", "fire_weapons"})
        closed |= {
            use
            for use, effect in USES.items()
            if (band > 0 and effect in ("ram", "board"))
            or (band == 0 and use.endswith("nearer"))
            or (use.endswith("farther") if band == len(RANGES) - 1 else use == FLEE)
        }
        sure = {*options} - {*USES, "aim", ATTACK, *ATTACKS} - closed
        found.append(Circumstances(sure, closed, {"range": band, "ready": ready, **zeros}))
    return found
