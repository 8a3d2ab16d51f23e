"""Is a house rule's new action ever worth taking, and is it always?"""

from collections.abc import Mapping

from analysis.results import Sections
from sim.core.driver import SIDES
from sim.scenario.house_rules.definition import SECTION
from sim.scenario.matchup import Matchup, Side

NEVER, SELDOM, SOMETIMES = "never used", "almost never used", "sometimes used"
ALWAYS = "crowds out everything else"
_FEW_BATTLES, _MOST_CHANCES = 0.01, 0.9


def usage_of(matchup: Matchup, metrics: Mapping[str, Sections]) -> dict[str, dict[str, str]]:
    """By action, and for each side that has it."""
    return {
        move.key: {
            key: _use(metrics[key], SECTION + move.key)
            for side, key in enumerate(SIDES)
            if any(matchup.covers(move.ship, *at) for at in matchup.places if at[0] == side)
        }
        for move in matchup.house.actions
    }


def _use(metrics: Sections, section: str) -> str:
    own = metrics[section]
    if not own["used"]["total"]:
        return NEVER
    if (own["battles"]["value"] or 0) < _FEW_BATTLES:
        return SELDOM
    return ALWAYS if (own["chosen"]["value"] or 0) >= _MOST_CHANCES else SOMETIMES


def is_explored(matchup: Matchup, usage: Mapping[str, str]) -> bool:
    """Of one action, given each side's use of it: does this play show what it is worth?

    The solver weighs every action. Any other play shows something only of those that it takes.
    """
    sides = dict[str, Side](zip(SIDES, matchup.sides, strict=True))
    return not usage or any(
        use != NEVER or sides[key].strategy.optimal for key, use in usage.items()
    )
