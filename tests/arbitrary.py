"""Hypothesis strategies for ships, switches and scripts. A failure shrinks to a small matchup."""

from functools import cache
from typing import NamedTuple

from hypothesis import strategies as st

from sim.scenario.settings.fields import fields_of
from sim.system import system_named
from tests.helpers import matchup

FATE, TEMPO = system_named("fate"), system_named("tempo")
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
    "has_closed",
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
REROLLING = ("dice <= -2", "dice < 0", "defending", "all_in >= 2", "supports_left == 1")
SUPPORTING = (
    "helpers >= 1",
    "character.pilot > character.craft",
    "character.helps_shoot",
    "character.helps_pilot",
    "character.guile + character.nerve > enemy.supporters",
    "supports_left > 1",
    "shoot_help + pilot_help == 1",
)
PEOPLE = ("Ann", "Bo", "Cy", "Di")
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
    "has_closed",
    "may_flee",
)
IN_COMPANY = (
    "allies > enemy.allies",
    "fleet_health > enemy.fleet_health",
    "nearest < range",
    "enemy.nearest == 0",
    "engagements + enemy.engagements > 2",
    "characters > enemy.characters",
    "characters_attack + characters_health > enemy.characters_health + 12",
    "enemy.routed",
    "enemy.merchant",
    "enemy.has_closed",
    "wins_by_fleeing or enemy.wins_by_fleeing",
    "enemy.obstructed or rammer",
)
IN_PERSON = (
    "character.initiative > 6",
    "character.crashed or character.prone",
    "character.wound_penalty > 0",
    "character.captain",
    "character.defence < 3",
)
AT_A_VICTIM = ("victim.crashed", "victim.health < 6", "victim.initiative > character.initiative")


one_of, integers = st.sampled_from, st.integers


class Case(NamedTuple):
    """What a user would pass to `wg.battle`, which is how a failure prints."""

    a: str
    b: str
    options: dict

    @property
    def matchup(self):
        return matchup(self.a, self.b, **self.options)


def _table(required=None, **optional):
    """Each optional key is its own draw, so that each can shrink away alone."""
    maybe = {key: st.none() | values for key, values in optional.items()}
    drawn = st.fixed_dictionaries((required or {}) | maybe)
    return drawn.map(lambda table: {key: each for key, each in table.items() if each is not None})


@cache
def _condition(pool):
    forms = one_of(["{0}", "not ({0})", "{0} and {1}", "{0} or {1}"])
    return st.builds(str.format, forms, one_of(pool), one_of(pool))


def _rules(options, pool, several=False, most=3, **extras):
    do = one_of(list(options))
    do |= st.lists(do, min_size=2, max_size=4, unique=True) if several else st.nothing()
    return st.lists(_table({"do": do}, when=_condition(pool), **extras), max_size=most)


def _switches(system, numbers):
    choices = {
        key: one_of(spec.words or (False, True))
        for key, spec in fields_of(system.rules).items()
        if spec.kind in ("flag", "word")
    }
    return _table(**choices, **{key: one_of(values) for key, values in numbers.items()})


def _ending_with(rules, last):
    return rules.map(lambda own: [*own, {"do": last}])


@cache
def _fate_strategy():
    asked, options = FACING + PURSE, {key: each.options for key, each in FATE.questions.items()}
    actions = _rules(
        [a for a in options["action"] if a != "concede"], (*asked, "can_move"), True, 4
    )
    concedes = one_of([[], [], [{"when": "wounds > 50", "do": "concede"}]])
    spending = {"keep": st.just(1), "fate_points": one_of([True, "wounds > 0"])}
    return _table(
        {
            "action": _ending_with(
                st.builds(list.__add__, concedes, actions), ["rake", "broadside", "close"]
            ),
            "invoke": _rules(options["invoke"], asked + ROLLING, by=integers(1, 2), **spending),
            "defend": _rules(options["defend"], asked + ROLLING, **spending),
        },
        **{
            key: _rules(options[key], asked, True, 2)
            for key in ("reward", "cost", "range", "escape", "strip")
        },
        **{key: _rules(options[key], asked, most=2) for key in ("target", "steal")},
        **{"pass": _rules(options["pass"], (*OWN, "ally.shoot >= shoot", "ally.engaged"), most=2)},
        split=_rules(options["split"], (*OWN, "place > formation_size / 2", "place <= 2"), most=2),
    )


@cache
def _character():
    skills = dict.fromkeys(("pilot", "shoot", "guile", "nerve", "craft"), integers(-1, 5))
    return _table(**skills, fate_points=one_of([0, 0, 1]))


@cache
def _crew_lists(house):
    asked = FACING[::2] + PURSE
    supports = ["prepare", "advantage", "help", "help", "hold", *NEW * house]
    return st.fixed_dictionaries(
        {
            "support": _rules(supports, asked + SUPPORTING * 3, True, 4),
            "reroll": _rules(["reroll", "keep"], asked + ROLLING + REROLLING * 4, True),
        }
    )


def _crewed(draw, case, small):
    """The same case with characters, their stunts, and scripts that support and reroll."""
    rules, ships, strategies = (case.options[key] or {} for key in ("rules", "ships", "strategies"))
    rules["rerolls"] = draw(st.booleans())
    rules["prepare_difficulty"] = draw(one_of([2, 0, 3]))
    for name, ship in ships.items():
        people = PEOPLE[: draw(integers(2 * (name == "x"), 3 if small else 4))]
        ship["characters"] = [{"name": each, **draw(_character())} for each in people]
    house = "actions" in rules
    for action in rules["actions"].values() if house else ():
        action["support"] = draw(st.booleans())
        if "roll" in action and draw(integers(0, 3)) == 3:
            action["roll"] = "craft"
    targets = ["support", "advantage", "pilot", "shoot", "craft", "rake", *NEW * house]
    stunt = _table(
        {"to": one_of(targets), "add": one_of([2, -1])},
        character=one_of(PEOPLE[:2]),
        when=one_of(FACING[:4]),
    )
    rules["modifier"] += draw(st.lists(stunt, max_size=3))
    sides = []
    for number, side in enumerate((case.a, case.b)):
        fleet, name = side.split(":")
        own = {
            **(strategies.get(name) or FATE.strategies[name].written),
            **draw(_crew_lists(house)),
        }
        own["action"] = [{"when": "shoot_help > 0", "do": "broadside"}, *own["action"]]
        strategies[f"crew{number}"] = {key: each for key, each in own.items() if key != "name"}
        sides.append(f"{fleet}:crew{number}")
    return Case(*sides, {"rules": rules, "ships": ships, "strategies": strategies})


@cache
def _fate_sheet(small):
    sheet = dict.fromkeys(("pilot", "shoot", "physique"), integers(-1, 5))
    sheet |= {
        "boxes": integers(0, 2 if small else 6),
        "consequences": integers(0, 1 if small else 3),
    }
    return _table(
        sheet,
        merchant=st.booleans(),
        guile=integers(0, 6),
        nerve=integers(0, 3),
        weapon=one_of([0, 1, 3]),
        armour=one_of([0, 1, 2]),
        fate_points=integers(0, 2),
        start_invokes=integers(0, 4),
    )


@st.composite
def _fate_ship(draw, small):
    ship = draw(_fate_sheet(small))
    for key, of in (("marked_boxes", "boxes"), ("filled_consequences", "consequences")):
        if ship[of] and draw(integers(0, 3)) == 3:
            ship[key] = draw(st.lists(integers(1, ship[of]), min_size=1, max_size=2, unique=True))
    if (slots := ship["consequences"]) and draw(integers(0, 3)) == 3:
        worths = one_of([2, 2, 4, 3, "severe"])
        ship["consequences"] = draw(st.lists(worths, min_size=slots, max_size=slots + 1))
    return ship


def _modifiers(system, ships, pool, most):
    sheet = {"to": one_of(list(system.modifiable)), "add": one_of([1, -1, 2, -2, 4])}
    return st.lists(_table(sheet, ship=one_of(ships), when=_condition(pool)), max_size=most)


def _players(draw, system, own):
    """Each side's strategy by name, and the tables of those that are not built in."""
    built_in = one_of([name for name, each in system.strategies.items() if not each.optimal])
    names = [name if draw(integers(0, 2)) else draw(built_in) for name in ("one", "two")]
    return names, {name: draw(own) for name in names if name not in system.strategies} or None


@cache
def _fate_switches(small):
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
        "a.1.start_upper_hand": [True],
    }
    return _switches(FATE, numbers)


@cache
def _scene(flight, hurt="wounds > 0", other="invokes >= 1 or round > 2"):
    """Its conditions are false at the start, whatever the ships."""
    wins = [
        "round >= 3 and {them}.wounds >= 25",
        "round > 1 and {them}.wounds > {us}.wounds + 100 / 3",
        "{them}.out >= 1",
        "{them}.out > 0 and {us}.wounds < 60",
        "{us}.afloat < {us}.ships",
        "round == 5",
    ]
    wins += [
        "2 * {us}.fled > {us}.ships",
        "{us}.merchants_fled + {them}.merchants_out >= 1",
        "{them}.fled >= 1",
    ] * flight
    flees = one_of(["true", "false", "has_closed", "merchant", hurt, other])
    return _table(
        {"undecided": one_of(["less_hurt", "a", "b", "stalemate"])},
        a_wins=one_of([each.format(us="a", them="b") for each in wins]),
        b_wins=one_of([each.format(us="b", them="a") for each in wins]),
        **dict.fromkeys(["a_may_flee", "b_may_flee"] * flight, flees),
    )


TRACKED = ("powder > 0", "enemy.smoke >= 1", "smoke + powder != 1")
NEW = ("grapple", "mend")


@cache
def _house():
    asked = FACING + PURSE + TRACKED * 3
    rolled = (*asked[::3], *("margin >= 1", "margin < 0", "margin == 0", "margin >= 3") * 4)
    ship = one_of(["a", "b", "x", "b.1"])
    sums = one_of(["margin", "1 - margin", "powder + enemy.smoke", "invokes / 2", "-round"])
    amounts = {
        "powder": one_of([1, -1, 200]) | sums,
        "smoke": one_of([1, -1]) | sums,
        "invokes": one_of([1, -1, 2]) | sums,
        "hit": integers(1, 3) | sums,
        "clear_boxes": integers(1, 2) | sums,
        "upper_hand": st.booleans(),
        "out": one_of([False, False, True]),
    }
    effect = st.one_of([st.tuples(st.just(key), each) for key, each in amounts.items()])
    effects = st.lists(effect, max_size=3).map(dict)
    entry = _table({"me": effects, "enemy": effects}, when=_condition(rolled))
    rating = one_of(["pilot", "shoot", "physique", "guard", "guile", "nerve", 0, 2, -1])
    rolls = st.just({}) | st.fixed_dictionaries({"roll": rating, "against": rating})
    actions = st.lists(
        one_of([*FATE.house_parts.actions, *NEW]), min_size=1, max_size=5, unique=True
    )

    def move(pool, **more):
        own = _table(
            {"then": st.lists(entry, min_size=1, max_size=3), **more},
            when=_condition(pool),
            ship=ship,
        )
        return st.builds(dict.__or__, own, rolls)

    track = _table({"max": integers(1, 2)}, start=st.just(1), ship=ship)
    trigger = move(rolled, name=one_of(["Fire", "Rough seas"]), on=st.just("turn") | actions)
    return st.fixed_dictionaries(
        {
            "tracks": st.fixed_dictionaries({"powder": track, "smoke": track}),
            "actions": st.fixed_dictionaries(dict.fromkeys(NEW, move(asked))),
            "trigger": st.lists(trigger, max_size=4),
            "forbid": st.lists(
                _table({"actions": actions, "when": _condition(asked)}, ship=ship), max_size=2
            ),
            "modifier": st.lists(
                _table(
                    {"to": one_of([*NEW, "pilot", "defence"]), "add": one_of([2, -1])},
                    when=one_of(TRACKED),
                ),
                max_size=2,
            ),
        }
    )


def _keen(draw, strategies, names):
    """Scripts that take the new actions at times, and spend on them."""
    for side, name in enumerate(names):
        base = (strategies or {}).get(name) or {
            key: each for key, each in FATE.strategies[name].written.items() if key != "name"
        }
        spends = [
            {"when": "action == 'grapple'", "do": "all"},
            {"when": "action != 'mend'", "do": "one"},
        ]
        first = {
            "do": [*NEW, "rake", "close"],
            "when": draw(one_of(["true", "round > 1", *TRACKED])),
        }
        yield (
            f"keen{side}",
            base
            | {
                "action": [first, *base["action"]],
                "invoke": [*draw(st.lists(one_of(spends), max_size=1)), *base.get("invoke", [])],
            },
        )


@st.composite
def fate(draw, fleets=False, small=False, rounds=None, scene=False, house=False, crewed=False):
    """`small` keeps a duel quick to solve."""
    rules = draw(_fate_switches(small))
    rules["max_rounds"] = draw(integers(*rounds or ((1, 4) if small else (3, 12))))
    if "a.1.start_upper_hand" not in rules and draw(integers(0, 2)) == 2:
        rules["b.1.start_upper_hand"] = True
    rules["modifier"] = draw(
        _modifiers(FATE, ["a", "x", "b.1"], FACING[:6] + FACING[9:12] + ("has_closed",), 3)
    )
    if scene:
        rules["scene"] = draw(_scene(True))
    shapes = one_of([[2], [1], [3], [4], [2, 2], [3, 2]] if fleets else [[1]])
    names, strategies = _players(draw, FATE, _fate_strategy())
    for side in (0, 1) if scene else ():  # few other scripts would ever flee
        names[side] = draw(one_of([names[side], names[side], "runner", "shepherd", "random"]))
    if house:
        own = draw(_house())
        rules |= own | {"modifier": rules["modifier"] + own["modifier"]}
        rules |= draw(one_of([{}, {"a.powder": 0}, {"b.1.smoke": 1, "y.smoke": 0}]))
        if scene and draw(st.booleans()):
            rules["scene"] |= {
                "b_wins": "round > 1 and b.smoke > a.powder",
                "a_may_flee": "powder == 0",
            }
        strategies = dict(_keen(draw, strategies, names))
        names = list(strategies)
    a, b = (
        "/".join("+".join(draw(one_of(kinds)) for _ in range(size)) for size in draw(shapes))
        + f":{name}"
        for name, kinds in zip(names, ("xyz", "yzx"), strict=True)
    )
    ships = {name: draw(_fate_ship(small)) for name in "xyz"}
    case = Case(a, b, {"rules": rules, "ships": ships, "strategies": strategies})
    return _crewed(draw, case, small) if crewed else case


@cache
def _charm(slot):
    def amounts(low, *keys):
        return _table(
            **dict.fromkeys(keys, integers(low, 4) | one_of(["-bilge / 2", "enemy.bilge - 3"]))
        )

    return _table(
        {
            "slot": st.just(slot),
            "cost": _table({"tempo": integers(1, 5)}, bilge=integers(0, 4), health=integers(0, 4)),
            "when": _condition(SAILING),
            "me": amounts(-4, "bilge", "health", "next_roll", *["tempo"] * (slot != "free")),
            "enemy": amounts(-4, "tempo", "bilge", "health", "next_roll"),
        }
    )


@cache
def _tempo_strategy():
    asked = SAILING + IN_COMPANY

    def picks(key, *more):
        return _rules(TEMPO.questions[key].options, (*asked[::3], *more * 2), key == "attack", 2)

    def rules(key):
        question = TEMPO.questions[key]
        extras = {"amount": one_of([2, "bilge - 3"])} if question.extras else {}
        return _rules(
            [each for each in question.options if " " not in each], asked, True, 6, **extras
        )

    action = _ending_with(
        rules("action"), ["move_nearer", "board", "ram_prone", "attack", "generate"]
    )
    return _table(
        {"action": action, "nautical": rules("nautical")},
        officer=rules("officer"),
        sequence=rules("sequence"),
        target=picks(
            "target", "last_target", "distance > 1", "enemy.place == 2", "enemy.bilge > 0"
        ),
        victim_ship=picks("victim_ship", "distance > 0", *IN_PERSON),
        victim=picks("victim", *AT_A_VICTIM),
        attack=picks("attack", *IN_PERSON, *AT_A_VICTIM),
    )


@cache
def _heroes():
    spans = {
        "attack": (3, 16),
        "accuracy": (-2, 4),
        "damage": (5, 18),
        "overwhelming": (0, 4),
        "defence": (0, 6),
        "soak": (0, 12),
        "hardness": (0, 9),
        "health": (1, 9),
        "join_battle": (0, 12),
        "footing": (0, 8),
        "reach": (0, 3),
        "pool": (0, 10),
    }
    one = _table(can_sail=st.booleans(), **{key: integers(*span) for key, span in spans.items()})
    return st.builds(
        lambda people, captain: [
            {"name": PEOPLE[n], "captain": n == captain, **each} for n, each in enumerate(people)
        ],
        st.lists(one, max_size=3),
        integers(0, 4),
    )


@cache
def _tempo_switches():
    numbers = {
        "start_range": range(3),
        "target_number": range(5, 9),
        "doubles": range(8, 12),
        "melee_doubles": range(9, 11),
        "start_tempo": range(30),
        "cost.ram": range(8),
        "cost.board": range(8),
        "cost.prevent": range(1, 3),
        "cost.remove": (1, 2, 0),
        "cost.obstacle": range(6),
        "patch_levels": range(3),
        "flood_step": range(3, 9),
        "penalty_step": range(3, 12),
        "move_bands": range(1, 4),
        "magnitude_base": range(1, 8),
        "ram_own_health": range(4),
        "wound_penalties": [[2, 3, 5]],
        "order_difficulty": range(3),
        "order_drill": range(3),
        "base_initiative": range(1, 6),
        "crash_bonus": range(8),
        "crash_turns": range(1, 4),
        "onslaught": range(3),
    }
    return _switches(TEMPO, numbers)


@st.composite
def tempo(draw, rounds=(3, 14), scene=False, fleets=False, crewed=False):
    rules = draw(_tempo_switches()) | {"max_rounds": draw(integers(*rounds))}
    rules["modifier"] = draw(_modifiers(TEMPO, ["a", "y"], SAILING, 6))
    if scene:
        rules["scene"] = draw(_scene(True, "health < max_health", "tempo >= 4 or round > 2"))
    slots = st.lists(
        one_of(["action", "nautical", "either", "officer", "free"]), max_size=3, unique=True
    )
    rules["charms"] = {
        slot: draw(_charm(slot)) for slot in (draw(slots) if draw(st.booleans()) else ())
    }
    spans = {
        "health": (8, 40),
        "defence": (0, 5),
        "soak": (0, 14),
        "damage": (0, 18),
        "crew_drill": (0, 2),
        "crew_might": (0, 3),
        "crew_attack": (4, 70),
        "start_bilge": (0, 12),
        "start_damage": (0, 6),  # the shorter track has 7 levels
        "start_tempo": (0, 20),
        "officer_pool": (0, 9),
    }
    ship = _table(
        {"weight": integers(0, 6), "crew_size": integers(1, 5), "officers": integers(0, 3)},
        officers_can_sail=st.booleans(),
        start_ready=st.booleans(),
        merchant=st.booleans(),
        health_track=one_of(["-0x2/-1x2/-2/-4/Incap", "-1x3/-3x9"]),
        **{key: integers(*span) for key, span in spans.items()},
    )
    (one, two), strategies = _players(draw, TEMPO, _tempo_strategy())
    ships = {"x": draw(ship), "y": draw(ship)}
    for name in ships if crewed else ():
        ships[name] = ships[name] | {"characters": (aboard := draw(_heroes()))}
        for stunt in draw(_modifiers(TEMPO, [name], SAILING + IN_PERSON, 4)) if aboard else ():
            rules["modifier"] += [stunt | {"ship": name, "character": draw(one_of(aboard))["name"]}]
    a, b = ("+".join([name, *draw(st.lists(one_of("xy"), max_size=3 * fleets))]) for name in ships)
    return Case(
        f"{a}:{one}",
        f"{b}:{two}",
        {"system": "tempo", "rules": rules, "ships": ships, "strategies": strategies},
    )
