"""Random ships, switches and strategies, from a seeded generator."""

import random

from sim.fate.questions import MODIFIABLE as FATE_MODIFIABLE
from sim.fate.questions import QUESTIONS as FATE
from sim.spec.fields import fields_of
from sim.system import system_named
from sim.tempo.questions import MODIFIABLE as TEMPO_MODIFIABLE
from sim.tempo.questions import QUESTIONS as TEMPO
from tests.helpers import matchup

OWN = (
    "upper_hand",
    "wounds >= 30",
    "can_absorb < 4",
    "crippled",
    "free_boxes == 0",
    "round > 2",
    "merchant",
    "engaged",
    "allies >= 1",
)
FACING = (
    *OWN,
    "range == 'close'",
    "enemy.upper_hand",
    "edge > 0",
    "enemy.stress_left < stress_left",
    "enemy.near_merchant",
    "enemy.consequences_taken + consequences_taken >= 1",
    "min(pilot, shoot) > enemy.guard - 2",
    "formation_size > 1",
)
PURSE = ("invokes >= 2", "bank_full", "fate_points > 0")
ROLLING = (
    "margin >= 1",
    "action in ('rake', 'broadside')",
    "action != 'advantage'",
    "abs(margin) * 2 < 5",
)
SAILING = (
    "bilge >= flood_at",
    "tempo > cost.ram",
    "range <= 1",
    "boarding",
    "enemy.bilge > 3",
    "since_assess > 2",
    "enemy.ready",
    "wound_penalty >= 1",
    "health < max_health / 2",
    "accuracy > 0",
    "enemy.prone",
    "crew_size > enemy.crew_size",
    "round > 3",
)


def _condition(rng, pool):
    one, other = rng.sample(pool, 2)
    return rng.choice([one, one, f"not ({one})", f"{one} and {other}", f"{one} or {other}"])


def _rules(rng, options, pool, several=False, extras=None, most=3):
    rules = []
    for _ in range(rng.randint(0, most)):
        do = (
            rng.sample(options, rng.randint(1, min(len(options), 4)))
            if several
            else [rng.choice(options)]
        )
        rule = {"do": do if do[1:] else do[0]} | (
            {"when": _condition(rng, pool)} if rng.random() < 0.7 else {}
        )
        rules.append(
            rule
            | {
                key: rng.choice(values)
                for key, values in (extras or {}).items()
                if rng.random() < 0.35
            }
        )
    return rules


def _switches(rng, system, numbers):
    rules = {key: rng.choice(values) for key, values in numbers.items() if rng.random() < 0.4}
    for key, spec in fields_of(system_named(system).rules).items():
        if spec.kind in ("flag", "word") and rng.random() < 0.4:
            rules[key] = rng.choice(spec.words or (True, False))
    return rules


def _fate_strategy(rng):
    asked = FACING + PURSE
    actions = [*FATE["action"].options, "rake", "close", "broadside"][
        : 8 if rng.random() < 0.2 else None
    ]
    actions = list(dict.fromkeys(a for a in actions if a != "concede"))
    table = {
        "action": [
            *_rules(rng, actions, (*asked, "can_move"), True, most=4),
            {"do": ["rake", "broadside", "close"]},
        ]
    }
    if rng.random() < 0.15:
        table["action"].insert(0, {"when": "wounds > 50", "do": "concede"})
    extras = {"keep": [1], "fate_points": [True, "wounds > 0"]}
    table["invoke"] = _rules(
        rng, list(FATE["invoke"].options), asked + ROLLING, extras=extras | {"by": [1, 2]}
    )
    table["defend"] = _rules(rng, list(FATE["defend"].options), asked + ROLLING, extras=extras)
    table |= {
        key: _rules(rng, list(FATE[key].options), asked, True)
        for key in ("reward", "cost", "range", "escape", "strip")
    }
    table |= {key: _rules(rng, list(FATE[key].options), asked) for key in ("target", "steal")}
    table["pass"] = _rules(
        rng, list(FATE["pass"].options), (*OWN, "ally.shoot >= shoot", "ally.engaged")
    )
    table["split"] = _rules(
        rng, ["split", "stay"], (*OWN, "place > formation_size / 2", "place <= 2")
    )
    return table


def _fate_ship(rng, small):
    ship = {skill: rng.randint(-1, 5) for skill in ("pilot", "shoot", "physique")}
    ship |= {
        "boxes": rng.randint(0, 2 if small else 5),
        "consequences": rng.randint(0, 1 if small else 3),
    }
    more = {
        "merchant": True,
        "guile": rng.randint(1, 6),
        "nerve": rng.randint(0, 3),
        "fate_points": rng.randint(1, 2),
        "start_invokes": rng.randint(1, 4),
    }
    ship |= {key: value for key, value in more.items() if rng.random() < 0.3}
    for key, of in (("marked_boxes", "boxes"), ("filled_consequences", "consequences")):
        ship[key] = [slot for slot in range(1, ship[of] + 1) if rng.random() < 0.15]
    return ship


def fate(seed, fleets=False, small=False):
    rng = random.Random(seed)
    numbers = {
        "max_invokes": range(4 if small else 6),
        "multi_ship_from": [4],
        "fate_points_per_roll": range(3),
        "style_margin": range(1, 5),
        "invoke_bonus": range(1, 4),
        "consequence_step": range(1, 4),
        "rake_bonus": range(-2, 3),
        "return_fire_bonus": range(-4, 2),
        "long_range_penalty": range(3),
    }
    rules = _switches(rng, "fate", numbers) | {
        "max_rounds": rng.randint(1, 4) if small else rng.randint(3, 12)
    }
    if rng.random() < 0.3:
        rules[f"{rng.choice('ab')}.1.start_upper_hand"] = True
    rules["modifier"] = [
        {
            "to": rng.choice([*FATE_MODIFIABLE, "pilot"]),
            "add": rng.choice([-2, -1, 1, 2]),
            "ship": rng.choice(["", "a", "x", "b.1"]),
            "when": _condition(rng, FACING[:6] + FACING[9:12]),
        }
        for _ in range(rng.choice([0, 0, 1, 3]))
    ]
    built_in = [name for name in system_named("fate").strategies if name != "optimal"]

    def side(own):
        shape = rng.choice([[1], [2], [3], [4], [2, 2], [3, 2]]) if fleets else [1]
        ships = "/".join("+".join(rng.choices("xyz", k=size)) for size in shape)
        return f"{ships}:{own if rng.random() < 0.7 else rng.choice(built_in)}"

    ships = {name: _fate_ship(rng, small) for name in "xyz"}
    return matchup(
        side("one"),
        side("two"),
        rules,
        ships=ships,
        strategies={name: _fate_strategy(rng) for name in ("one", "two")},
    )


def tempo(seed):
    rng = random.Random(seed)
    numbers = {
        "start_range": range(3),
        "start_tempo": range(30),
        "cost.ram": range(8),
        "cost.board": range(8),
        "cost.prevent": range(1, 3),
        "cost.remove": range(3),
        "cost.obstacle": range(6),
        "patch_levels": range(3),
        "flood_step": range(3, 9),
        "penalty_step": range(3, 12),
        "move_bands": range(1, 4),
        "magnitude_base": range(1, 8),
        "ram_own_health": range(4),
        "wound_penalties": [[2, 3, 5]],
    }
    rules = _switches(rng, "tempo", numbers) | {"max_rounds": rng.randint(3, 14)}
    rules["modifier"] = [
        {
            "to": rng.choice(list(TEMPO_MODIFIABLE)),
            "add": rng.randint(-4, 4),
            "ship": rng.choice(["", "a", "y"]),
            "when": _condition(rng, SAILING),
        }
        for _ in range(rng.choice([0, 1, 4]))
    ]

    def amounts(low, *keys):
        return {key: rng.randint(low, 4) for key in keys if rng.random() < 0.5}

    rules["charms"] = {
        slot: {
            "slot": slot,
            "cost": amounts(0, "bilge", "health") | {"tempo": rng.randint(1, 5)},
            "when": _condition(rng, SAILING),
            "me": amounts(-4, "bilge", "health", "next_roll", *["tempo"] * (slot != "free")),
            "enemy": amounts(-4, "tempo", "bilge", "health", "next_roll"),
        }
        for slot in rng.sample(
            ["action", "nautical", "either", "officer", "free"], rng.choice([0, 0, 1, 3])
        )
    }

    def ship():
        spans = {
            "health": (8, 40),
            "defence": (0, 5),
            "soak": (0, 14),
            "damage": (0, 18),
            "crew_drill": (0, 2),
            "crew_might": (0, 3),
            "crew_attack": (4, 70),
            "start_bilge": (0, 12),
            "start_damage": (0, 7),
            "start_tempo": (0, 20),
            "officer_pool": (0, 9),
        }
        sheet = {key: rng.randint(*span) for key, span in spans.items() if rng.random() < 0.4}
        sheet |= {"officers_can_sail": rng.random() < 0.6, "start_ready": rng.random() < 0.3}
        return sheet | {
            "weight": rng.randint(0, 6),
            "crew_size": rng.randint(1, 5),
            "officers": rng.randint(0, 3),
        }

    def strategy():
        lists = {
            key: _rules(
                rng,
                [o for o in TEMPO[key].options if " " not in o],
                SAILING,
                True,
                {"amount": [2, "bilge - 3"]} if TEMPO[key].extras else None,
                6,
            )
            for key in ("officer", "sequence", "action", "nautical")
        }
        return lists | {
            "action": [*lists["action"], {"do": ["move_nearer", "board", "ram_prone", "generate"]}]
        }

    a, b = (
        f"{name}:{own if rng.random() < 0.5 else rng.choice(list(system_named('tempo').strategies))}"
        for name, own in (("x", "one"), ("y", "two"))
    )
    return matchup(
        a,
        b,
        rules,
        system="tempo",
        ships={"x": ship(), "y": ship()},
        strategies={"one": strategy(), "two": strategy()},
    )
