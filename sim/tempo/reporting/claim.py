"""What the rules' author means to be the way to win, and the conditions that may make it so."""

from sim.scenario.reporting import Claim

_HERO = {"join_battle": 8, "attack": 12, "damage": 14, "defence": 6, "soak": 9}
_TWO = [{"name": name, **_HERO} for name in ("First hero", "Second hero")]
_OURS = {"side.a.characters": _TWO, "side.b.characters": []}
_BOTH = {"side.a.characters": _TWO, "side.b.characters": _TWO}
_CLOSE = {"start_range": 0}

CLAIM = Claim(
    "ramming and boarding are the way to win, not gunnery",
    ("rammer", "boarder"),
    "gunner",
    ("outcome.rams_or_boards", "rams or boards"),
    {
        "with two heroes on each side": _BOTH,
        "with two heroes that the enemy lacks": _OURS,
        "starting at close range": _CLOSE,
        "starting at close range with two heroes on each side": _CLOSE | _BOTH,
        "starting at close range with two heroes that the enemy lacks": _CLOSE | _OURS,
    },
    "A hero is our stand-in, with {attack} dice to attack, {damage} damage, {defence} defence and "
    "{soak} soak.".format(**_HERO),
)
