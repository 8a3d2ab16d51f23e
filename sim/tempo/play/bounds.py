"""A bound on every number in a battle, which sets the type of its arrays."""

from sim.scenario.matchup import Matchup
from sim.tempo.play.sheets import rules_of, ships_of
from sim.tempo.rules.questions import NEVER
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import Rules

_UNBOUNDED = 1 << 62


def _in_a_turn(ship: Ship, rules: Rules, extra: int) -> int:
    """The most that a ship's turn, with its characters' deeds, adds to any number."""
    pools = (ship.officer_pool, ship.sail, ship.war, ship.gunnery)
    pool = max(*pools, *(each.pool or 0 for each in ship.characters))
    pool += max(*ship.accuracy, 0) + extra + rules.order_drill
    shot = 2 * (ship.damage + ship.overwhelming + rules.aim_dice + 2 * pool + extra)
    crew = ship.crew_attack + ship.crew_damage + 2 * (ship.crew_size + ship.crew_might) + extra
    deeds = ship.officers + len(ship.characters) + 2
    turn = deeds * max(shot, rules.ram_bilge, 2 * pool * rules.patch_levels) + 130 + extra
    return max(turn, 2 * crew + 4 * pool + rules.melee_minimum)


def _initiative(ships: list[Ship], rules: Rules, extra: int) -> int:
    """One attack a round raises it. Everyone's may lower it, but only until the crash ends."""
    blows = [
        2 * (c.damage + c.overwhelming + 2 * (c.attack + abs(c.accuracy) + c.join_battle + extra))
        + (1 + max(each.crew_size for each in ships)) * rules.crash_bonus
        + rules.base_initiative
        for ship in ships
        for c in ship.characters
    ]
    if not blows:
        return 0
    crews = max(_in_a_turn(each, rules, extra) for each in ships)
    return max(max(blows) * (rules.max_rounds + 1), crews + sum(blows) * (rules.crash_turns + 2))


def largest(matchup: Matchup) -> int:
    """Charms and free effects get the widest type."""
    rules, ships = rules_of(matchup), ships_of(matchup)
    if matchup.charms or min(rules.cost__prevent, rules.cost__remove) == 0:
        return _UNBOUNDED
    carried = int(most["bilge"].max()) if (most := matchup.carries_in) else 0
    extra = sum(abs(each.add) for each in matchup.modifiers)
    turn = max(_in_a_turn(each, rules, extra) for each in ships)
    # Twice over, for the successes of a decisive hit and for the keys of the order of acting.
    bound = max(NEVER + rules.max_rounds, 2 * _initiative(ships, rules, extra))
    crowd = max(len(side.ships) for side in matchup.sides)
    for ship in ships:
        start = max(ship.start_bilge, carried, ship.start_tempo or 0, rules.start_tempo)
        # However many shoot at it, a ship takes in only what it gets rid of, and enough to sink it.
        fatal = (
            rules.flood_step * (ship.health + ship.weight + 1) + crowd * turn if crowd > 1 else 0
        )
        bound = max(bound, ship.health + turn, 2 * start + turn * rules.max_rounds + fatal)
    return min(bound, _UNBOUNDED)
