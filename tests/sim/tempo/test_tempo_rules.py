"""The tempo rules, a sentence at a time, with scripted dice. Side a starts its action with 23 tempo."""

import pytest

import weathergage as wg
from sim.core.driver import OUTCOMES
from sim.system import system_named
from sim.tempo.rules.switches import EFFECTS
from tests.scripted import tempo

HOLD = {"action": "hold", "nautical": "hold"}
CLOSE = {"start_range": 0}
BOARD = {"action": ["board", "hold"], "nautical": "hold"}


def doing(action, nautical="hold", **more):
    return {"action": [action, "hold"], "nautical": [nautical, "hold"], **more}


def step(events, kind, side="a", round_=1):
    return next(e for e in events if (e["kind"], e.get("side"), e["round"]) == (kind, side, round_))


def pools(event):
    return [roll["dice"] for roll in event["rolls"]]


@pytest.mark.parametrize(
    ("lost", "patched", "wear"),
    [(5, 0, 3), (6, 0, 4), (10, 0, 4), (11, 0, 5), (20, 0, 5), (21, 0, 7), (21, 11, 4)],
)
def test_wear_is_weight_and_wound_penalty_less_patches(lost, patched, wear):
    _, events, _ = tempo(
        doing("patch"), HOLD, [patched], {"a.weight": 3, "a.start_damage": lost, "max_rounds": 2}
    )
    assert (
        step(events, "wear", round_=2)["state"]["a"]["bilge"]
        - step(events, "wear")["state"]["a"]["bilge"]
        == wear
    )


@pytest.mark.parametrize(
    ("bilge", "flooding", "lost"),
    [
        (8, "each_turn", 0),
        (12, "each_turn", 2),
        (17, "each_turn", 4),
        (14, "each_turn", 3),
        (14, "once", 2),
    ],
)
def test_flooding_over_two_turns(bilge, flooding, lost):
    _, events, _ = tempo(
        HOLD,
        HOLD,
        rules={"a.weight": 3, "a.start_bilge": bilge, "flooding": flooding, "max_rounds": 2},
    )
    assert events[-1]["state"]["a"]["health"] == 30 - lost


@pytest.mark.parametrize(
    ("rules", "tempo_"),
    [
        ({"a.crew_might": 2}, 25),
        ({"a.weight": 9}, 20),
        ({"a.weight": 9, "negative_income": "drains"}, 14),
    ],
)
def test_income(rules, tempo_):
    assert step(tempo(HOLD, HOLD, rules=rules)[1], "income")["state"]["a"]["tempo"] == tempo_


def test_join_battle_goes_to_the_higher_roll():
    fast = wg.battle(
        "sloop",
        "sloop",
        system="tempo",
        battles=50,
        rules={"a.join_battle": 0, "b.join_battle": 100},
    ).to_dict()
    assert fast["metrics"]["b"]["outcome"]["acts_first"]["value"] == 1


@pytest.mark.parametrize(
    ("use", "range_", "tempo_"),
    [
        ("move_nearer", 1, 20),
        ("move_farther", 3, 20),
        ("full_speed_nearer", 0, 13),
        ("full_speed_farther", 4, 13),
    ],
)
def test_moving(use, range_, tempo_):
    state = step(tempo(doing(use), HOLD, rules={"start_range": 2})[1], "action")["state"]
    assert (state["range"], state["a"]["tempo"]) == (range_, tempo_)


@pytest.mark.parametrize(("soak", "dice"), [(0, 15), (4, 11), (14, 3)])
def test_ready_then_fire_weapons(soak, dice):
    shot = step(
        tempo(doing("ready_weapons", "fire_weapons"), HOLD, [7], {"b.soak": soak})[1], "nautical"
    )
    assert (
        pools(shot),
        shot["state"]["b"]["bilge"],
        shot["state"]["a"]["ready"],
        shot["state"]["a"]["tempo"],
    ) == ([dice], 7, False, 17)


def test_the_two_actions_may_be_swapped():
    _, events, _ = tempo(
        doing("fire_weapons", "ready_weapons", sequence="nautical_first"), HOLD, [7]
    )
    assert [e["action"] for e in events if e.get("side") == "a" and e["action"]] == [
        "ready_weapons",
        "fire_weapons",
    ]


@pytest.mark.parametrize(
    ("use", "rolls", "key", "value"),
    [
        ("ram_bilge", [], "bilge", 10),
        ("ram_health", [], "health", 27),
        ("ram_prone", [2], "prone", True),
        ("ram_prone", [3], "prone", False),
    ],
)
def test_ramming(use, rolls, key, value):
    _, events, _ = tempo(doing(use, "move_farther"), HOLD, rolls, CLOSE)
    state = step(events, "nautical")["state"]
    assert (state["b"][key], state["a"]["health"], state["a"]["tempo"], state["range"]) == (
        value,
        29,
        17,
        0,
    )


def test_a_ram_can_sink_both():
    played, _, _ = tempo(
        doing("ram_health"), HOLD, rules=CLOSE | {"a.start_damage": 29, "b.start_damage": 27}
    )
    assert (
        OUTCOMES[played.outcome[0]],
        list(system_named("tempo").measures.endings)[played.ending[0]],
    ) == (
        "both_lost",
        "rammed",
    )


@pytest.mark.parametrize(("use", "withdraws"), [("ram_bilge", "withdraw"), ("board", "hold")])
def test_either_may_end_a_ram_but_only_the_boarder_a_boarding(use, withdraws):
    assert (
        step(tempo(doing(use), doing("withdraw"), rules=CLOSE)[1], "action", "b")["action"]
        == withdraws
    )


@pytest.mark.parametrize(
    ("play", "rolls", "damage_dice"),
    [
        (doing("board"), [5], 4),
        (doing("ram_bilge", "board"), [5], 6),
        (doing("ram_prone", "board"), [0, 5], 7),
    ],
)
def test_boarding_and_the_unexpected_attack(play, rolls, damage_dice):
    _, events, dice = tempo(play, HOLD, [*rolls, 3], CLOSE)
    melee = step(events, "melee")
    assert (pools(melee), melee["state"]["b"]["magnitude"]) == ([9, damage_dice], 6)
    assert dice.pools[len(rolls)] == (7, 11)  # a 10 counts once


def test_a_prone_crew_attacks_worse_until_its_turn_ends():
    _, events, _ = tempo(doing("ram_prone", "board"), HOLD, rules=CLOSE | {"max_rounds": 2})
    assert [pools(step(events, "melee", "b", n))[0] for n in (1, 2)] == [6, 9]


@pytest.mark.parametrize(("defence", "pool"), [("hold", 9), ("swerve", 6), ("obstacle", 6)])
def test_fighting_off_boarders(defence, pool):
    _, events, _ = tempo(BOARD, doing(defence), rules=CLOSE | {"max_rounds": 2})
    assert pools(step(events, "melee", round_=2))[0] == pool


def test_the_bilge_penalty_spares_the_boarding_party_and_an_order_adds_dice():
    _, events, _ = tempo(BOARD, doing("order"), [0, 2], CLOSE | {"sloop.start_bilge": 10})
    assert [
        pools(step(events, kind, side))[0]
        for kind, side in (("melee", "a"), ("action", "b"), ("melee", "b"))
    ] == [9, 4, 9]


@pytest.mark.parametrize(
    ("rolls", "rules", "size", "magnitude", "routed"),
    [
        ([11, 1], {}, 2, 8, False),
        ([11, 0], {}, 3, -1, True),
        ([11, 1], {"b.crew_drill": 0}, 3, -1, True),
        ([20, 1, 2], {}, 1, 7, False),
        ([20, 1, 1], {}, 2, -1, True),
        ([8, 9], {"b.crew_size": 1}, 1, 0, True),
    ],
)
def test_rout(rolls, rules, size, magnitude, routed):
    played, events, _ = tempo(BOARD, HOLD, [9, *rolls], CLOSE | {"b.crew_size": 3} | rules)
    crew = step(events, "melee")["state"]["b"]
    assert (
        crew["crew_size"],
        crew["magnitude"],
        crew["routed"],
        OUTCOMES[played.outcome[0]] == "a",
    ) == (size, magnitude, routed, routed)


def test_prevent_stops_shots_and_wear():
    play = {
        "action": [{"when": "round == 1", "do": "prevent", "amount": 6}, "hold"],
        "nautical": "hold",
    }
    _, events, _ = tempo(
        play, doing("fire_weapons"), [5], {"a.weight": 2, "b.start_ready": True, "max_rounds": 2}
    )
    assert (
        step(events, "action")["state"]["a"]["tempo"],
        step(events, "wear", round_=2)["state"]["a"]["bilge"],
    ) == (15, 3)


def test_remove_costs_two_for_each():
    state = step(tempo(doing("remove"), HOLD, rules={"a.start_bilge": 4})[1], "action")["state"][
        "a"
    ]
    assert (state["bilge"], state["tempo"]) == (0, 15)


@pytest.mark.parametrize(
    ("deed", "successes", "pool", "key", "value"),
    [
        ("generate", 4, 8, "tempo", 27),
        ("bail", 3, 8, "bilge", 1),
        ("bail", 6, 8, "bilge", 0),
        ("ready", 2, 8, "ready", True),
        ("ready", 1, 8, "ready", False),
    ],
)
def test_deeds(deed, successes, pool, key, value):
    done = step(tempo(doing(deed), HOLD, [successes], {"a.start_bilge": 4})[1], "action")
    assert (pools(done), done["state"]["a"][key]) == ([pool], value)


@pytest.mark.parametrize(("successes", "rolled"), [(2, [11]), (3, [11, 18]), (5, [11, 20])])
def test_aim_does_not_stack_and_the_fire_deed_needs_a_hit(successes, rolled):
    play = doing("fire", officer=["aim", "hold"])
    assert (
        pools(
            step(
                tempo(
                    play,
                    HOLD,
                    [successes],
                    {"start_range": 2, "a.start_ready": True, "a.officers": 2},
                )[1],
                "action",
            )
        )
        == rolled
    )


def test_officers_act_one_after_another_and_landsmen_suffer():
    rules = {"a.officers": 2, "a.start_bilge": 5, "a.officers_can_sail": False}
    _, events, _ = tempo("gunner", HOLD, [5, 1], rules)
    assert [(e["action"], *pools(e)) for e in events if e["kind"] == "officer"] == [
        ("bail", 2),
        ("serve", 6),
    ]


def test_modifiers_are_added_up_before_the_pool_is_floored():
    rules = {"a.sail": 2, "a.start_bilge": 20, "modifier": [{"to": "generate", "add": 3}]}
    assert pools(step(tempo(doing("generate"), HOLD, rules=rules)[1], "action")) == [1]


@pytest.mark.parametrize(("successes", "then"), [(1, "hold"), (2, "ready_weapons")])
def test_a_strategy_sees_the_enemys_bilge_only_by_assessing(successes, then):
    play = doing(
        "assess", {"when": "enemy.bilge == 4 and enemy.tempo == 20", "do": "ready_weapons"}
    )
    assert (
        step(tempo(play, HOLD, [successes], {"b.start_bilge": 4})[1], "nautical")["action"] == then
    )


STORM = {
    "slot": "either",
    "cost": {"tempo": 5, "bilge": 1, "health": 2},
    "me": {"next_roll": 4},
    "enemy": {"bilge": 3, "tempo": -30, "health": -1},
}


def test_a_charm():
    _, events, _ = tempo(doing("charm storm", "bail"), HOLD, rules={"charms": {"storm": STORM}})
    state = step(events, "action")["state"]
    assert [[state[side][key] for key in ("tempo", "bilge", "health")] for side in "ab"] == [
        [18, 1, 28],
        [0, 3, 29],
    ]
    assert pools(step(events, "nautical")) == [12]


def test_a_free_charm_repeats_while_it_can_be_paid():
    gust = {"slot": "free", "cost": {"tempo": 10}, "enemy": {"bilge": 1}, "when": True, "ship": "a"}
    assert (
        step(tempo(HOLD, HOLD, rules={"charms": {"gust": gust}})[1], "action")["state"]["b"][
            "bilge"
        ]
        == 2
    )


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {
            "tempo_keeps": False,
            "negative_income": "drains",
            "charms": {"storm": STORM | {"when": "round > 2"}},
        },
    ],
)
def test_the_ledgers_balance_exactly(rules):
    result = wg.battle(
        "galleon:random", "frigate:repairer", system="tempo", battles=2000, rules=rules
    ).to_dict()
    for side in result["metrics"].values():
        for ledger in ("tempo", "bilge"):
            came, went = (
                sum(each["total"] for each in side[f"{ledger}_{way}"].values())
                for way in ("in", "out")
            )
            assert came == went > 0
        assert ("charm_storm" in side["bilge_in"]) == bool(rules)
    assert sum(each["total"] for each in result["endings"].values()) == 2000


def test_starved_turns_and_foundering():
    idle = {"idle": doing("ready_weapons")}
    result = wg.battle(
        "galleon:idle",
        "galleon:idle",
        system="tempo",
        battles=20,
        strategies=idle,
        rules={"galleon.officers": 0},
    ).to_dict()
    assert result["metrics"]["a"]["economy"]["starved"]["value"] > 0.8
    assert result["endings"]["foundered"]["value"] == 1
    assert result["metrics"]["a"]["flooding"]["first_round"]["value"] == 5


def test_every_effect_is_in_real_use_in_some_strategy():
    pairs = [("sniper", "rammer"), ("repairer", "gunner"), ("repeller", "corsair")]
    results = [
        wg.battle(f"frigate:{a}", f"frigate:{b}", system="tempo", battles=300).to_dict()
        for a, b in pairs
    ]
    for effect in EFFECTS:
        assert (
            max(
                side["uses"][effect]["value"]
                for each in results
                for side in each["metrics"].values()
            )
            > 0.1
        ), effect


@pytest.mark.parametrize("reference", ["gunner", "rammer", "boarder"])
def test_the_captain_holds_its_own(reference):
    ships = ("sloop", "frigate", "galleon")
    scores = [
        wg.battle(f"{a}:captain", f"{b}:{reference}", system="tempo", battles=600).to_dict()[
            "score"
        ]
        for a in ships
        for b in ships
    ]
    assert sum(each["low"] for each in scores) / 9 > 0.5


@pytest.mark.parametrize(
    ("rules", "die"),
    [
        ({"target_number": 5, "doubles": 8}, (5, 8)),
        (
            {"modifier": [{"to": "doubles", "add": -1}, {"to": "generate.doubles", "add": -1}]},
            (7, 8),
        ),
        ({"modifier": [{"to": "target_number", "add": -20}]}, (2, 10)),
        ({"modifier": [{"to": "bail.target_number", "add": -1}]}, (7, 10)),
        ({"modifier": [{"to": "target_number", "add": -1, "ship": "b"}]}, (7, 10)),
    ],
)
def test_which_faces_count(rules, die):
    assert tempo(doing("generate"), HOLD, rules=rules)[2].pools[0] == die


def test_a_charms_amount_may_be_a_sum_or_a_key():
    charm = {"cost": {"tempo": 4}, "enemy": {"bilge": "tempo / 3"}}
    rules = {"charms": {"squall": charm}}
    for more, left in (({}, 4), ({"charms.squall.cost.tempo": 9}, 9)):
        before, after = (
            step(
                tempo(doing(each), HOLD, rules=rules | more)[1],
                "income" if each == "hold" else "action",
            )["state"]
            for each in ("hold", "charm squall")
        )
        assert after["a"]["tempo"] == before["a"]["tempo"] - left
        assert after["b"]["bilge"] == before["a"]["tempo"] // 3
