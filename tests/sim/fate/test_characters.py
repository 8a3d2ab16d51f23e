"""The people aboard and rerolls, a sentence at a time, with scripted dice."""

import pytest

import weathergage as wg
from sim.errors import InputError
from sim.fate.play.setup import ships_of
from tests.helpers import column, matchup, refused
from tests.scripted import fate

HOLD = {"action": "hold", "defend": "none"}
CLOSE = {"start_range": "close"}
CAPTAIN, HELM = {"name": "Captain"}, {"name": "Helm", "pilot": 4, "shoot": 1}
GUNNER, CARPENTER = {"name": "Gunner", "shoot": 3}, {"name": "Carpenter", "craft": 3}


def turn(crew, play, rolls=(), rules=None, b=HOLD, ships="sloop"):
    """Side a's events. A support that is rolled takes two rolls, as an action does."""
    rules = {"a.1.characters": [CAPTAIN, *crew]} | (rules or {})
    events = fate((ships, HOLD | play), ("frigate", b), rolls, rules)[1]
    return [each for each in events if each["side"] == "a"]


def skill(event):
    return event["actor"]["rolls"][0]["skill"]


@pytest.mark.parametrize(("reading", "skills"), [("best", (4, 3)), ("ship", (3, 2))])
def test_a_ship_has_the_best_skills_aboard_and_everyones_fate_points(reading, skills):
    crew = [HELM | {"fate_points": 2}, GUNNER | {"fate_points": 20}]
    rules = {"a.characters": crew, "a.fate_points": 1, "crew_skills": reading}
    (ship,) = ships_of(matchup("sloop", "frigate", rules), 0)
    assert (ship.pilot, ship.shoot, ship.fate_points) == (*skills, 23)


def test_the_best_pilot_aboard_decides_who_acts_first():
    rules = {"b.characters": [HELM], "max_rounds": 1}
    events = wg.replay("sloop:raker", "galleon:raker", rules=rules).to_dict()["events"]
    assert events[0]["order"] == ["galleon (b)", "sloop (a)"]


@pytest.mark.parametrize(
    ("dice", "invokes", "upper_hand"), [(-4, 0, False), (-1, 1, False), (2, 1, True)]
)
def test_a_script_with_no_list_prepares_and_is_never_held_off(dice, invokes, upper_hand):
    prepared, _ = turn([CARPENTER], {"invoke": "all"}, [dice], {"a.fate_points": 3})
    assert (prepared["character"], prepared["action"]) == ("Carpenter", "prepare")
    after = prepared["actor"]
    assert (after["invokes"], after["upper_hand"], after["fate_points"]) == (invokes, upper_hand, 3)
    assert not prepared["defender"]["upper_hand"]


def test_an_advantage_is_rolled_with_the_characters_own_skill_and_can_be_held_off():
    sought, _ = turn([CARPENTER], {"support": "advantage"}, [0, 1])
    assert (skill(sought), sought["margin"], sought["defender"]["upper_hand"]) == (0, -3, True)


def test_help_counts_from_those_who_have_the_skill_and_do_not_supply_it():
    play = {"support": "help", "action": "broadside"}
    *_, fired = turn([HELM, GUNNER, CARPENTER], play, rules=CLOSE)
    assert (skill(fired), fired["actor"]["hit"]) == (3 + 1, 4 - 1)  # return fire counts it too
    assert "help from Helm +1" in fired["details"][0]


def test_the_skill_is_picked_before_help_is_counted():
    gunners = [{"name": name, "shoot": 1} for name in "ABC"]
    *_, sought = turn(gunners, {"support": "help", "action": "advantage"})
    assert skill(sought) == 3  # its pilot, though shoot would now be 5


def test_help_does_nothing_for_a_roll_that_another_ship_makes():
    play = {"support": "help", "action": "close"}
    closed = turn([{"name": "Mate", "pilot": 1}], play, ships="sloop+galleon")[1]
    assert (closed["ship"], skill(closed)) == ("galleon 2 (a)", 1)


def test_characters_support_even_when_a_move_has_used_their_ships_action():
    events = turn([CARPENTER], {"action": "close"}, ships="galleon+sloop")
    assert [each["action"] for each in events] == ["close", "prepare"]


@pytest.mark.parametrize(
    ("modifier", "skills"),
    [
        ({"to": "pilot"}, [4, 3, 6]),
        ({"to": "pilot", "character": "helm"}, [6, 3, 6]),
        ({"to": "support"}, [6, 5, 4]),
        ({"to": "support", "character": "Gunner"}, [4, 5, 4]),
        ({"to": "advantage"}, [6, 5, 6]),
        ({"to": "advantage", "character": "Gunner"}, [4, 5, 6]),
    ],
)
def test_which_rolls_a_modifier_reaches(modifier, skills):
    rules = {"modifier": [modifier | {"ship": "a", "add": 2}]}
    events = turn([HELM, GUNNER], {"support": "advantage", "action": "advantage"}, rules=rules)
    assert list(map(skill, events)) == skills


def test_a_forbid_of_advantage_reaches_the_support_and_its_triggers_do_not():
    trigger = {"on": ["advantage"], "then": [{"enemy": {"hit": 1}}]}
    play = {"support": "advantage"}
    assert (
        turn([HELM], play, rules={"forbid": [{"actions": ["advantage"]}]})[0]["action"] == "prepare"
    )
    assert [each["kind"] for each in turn([HELM], play, rules={"trigger": [trigger]})] == [
        "support",
        "turn",
    ]


@pytest.mark.parametrize(("support", "taken"), [(True, "patch"), (False, "prepare")])
def test_a_house_rules_action_may_be_a_support(support, taken):
    patch = {"roll": "craft", "against": 1, "then": [{"me": {"clear_boxes": 1}}]}
    rules = {"actions": {"patch": patch | {"support": support}}, "a.marked_boxes": 1}
    first, _ = turn([CARPENTER], {"support": "patch"}, rules=rules)
    assert (first["action"], skill(first)) == (taken, 3)
    assert first["actor"]["marked_boxes"] == ([] if support else [1])


@pytest.mark.parametrize(
    ("purse", "invokes", "points"),
    [({"a.start_invokes": 1, "a.fate_points": 3}, 1, 1), ({"a.fate_points": 3}, 0, 1)],
)
def test_a_reroll_comes_from_the_bank_or_counts_as_the_rolls_fate_point(purse, invokes, points):
    play = {
        "action": "broadside",
        "reroll": [{"when": "dice <= -3 and not defending", "do": "reroll"}],
        "invoke": [{"do": "all", "fate_points": True}],
    }
    (fired,) = turn([], play, [-4, 0, 0, -3, 4, 4], CLOSE | purse | {"rerolls": True})
    assert fired["actor"]["rolls"][0] == {
        "skill": 2,
        "first_dice": -4,
        "dice": -3,  # once only, however poor
        "invokes": invokes,
        "fate_points": points,
    }
    assert fired["actor"]["hit"] == max(2 - 3 + 2 * invokes - 1, 0)


def test_nobody_rerolls_unless_the_switch_is_on():
    play = {"action": "advantage", "reroll": "reroll"}
    (sought,) = turn([], play, [-4, 0], {"a.start_invokes": 2})
    assert sought["actor"]["invokes"] == 2


def test_a_party_that_only_holds_changes_no_die():
    strategies = {"idle": {"base": "brawler", "support": "hold"}}
    plain, crewed = (
        wg.battle("sloop:idle", "frigate:raker", strategies=strategies, rules=rules, battles=2000)
        for rules in (None, {"a.characters": [CAPTAIN, CARPENTER]})
    )
    assert plain.to_dict()["counts"] == crewed.to_dict()["counts"]


def test_more_fate_points_than_a_byte_holds_are_all_there():
    crew = [{"name": str(n), "fate_points": 20} for n in range(8)]
    played, events = fate(("sloop", HOLD), ("frigate", HOLD), (), {"a.characters": crew})
    assert (events[0]["actor"]["fate_points"], column(played, "a.character_8_turns")) == (160, [1])


@pytest.mark.parametrize(
    "name", ["dice", "helpers", "craft", "rerolls", "supporters", "characters"]
)
def test_a_track_keeps_a_name_that_we_have_come_to_use(name):
    rules = {
        "tracks": {name: {"max": 3}},
        f"a.{name}": 2,
        "modifier": [{"when": f"{name} == 2 and enemy.{name} == 0", "to": "pilot", "add": 5}],
    }
    events = fate(("sloop", {"action": "close"}), ("frigate", HOLD), (), rules)[1]
    assert skill(events[0]) == 3 + 5


@pytest.mark.parametrize("name", ["prepare", "help", "support", "craft"])
def test_an_action_keeps_a_name_that_we_have_come_to_use(name):
    action = {"roll": "shoot", "against": 0, "then": [{"enemy": {"hit": 1}}]}
    prepared, own = turn([CARPENTER], {"action": name}, rules={"actions": {name: action}})
    assert (prepared["actor"]["invokes"], prepared["defender"]["hit"]) == (1, 0)
    assert (own["action"], own["defender"]["hit"]) == (name, 1)


SHIPS = """
[gull]
base = "sloop"
characters = [{ name = "Captain" }, { name = "Helm", pilot = 4 }]
[tern]
base = "sloop"
characters = [{ name = "Lookout" }]
"""


@pytest.mark.parametrize(
    "whose",
    [
        'character = "Cook"',
        'character = "Lookout"\nship = "gull"',
        'character = "Lookout"\nship = "a"',
    ],
)
def test_a_stunt_for_someone_who_is_not_aboard_is_refused(here, whose):
    (here / "ships.toml").write_text(SHIPS)
    (here / "stunts.toml").write_text(f'[[modifier]]\n{whose}\nto = "rake"\nadd = 1')
    words = ["battle", "gull", "frigate", "--ships", "ships.toml", "--rules", "stunts.toml"]
    refused(words, "stunts.toml", "modifier 1", "not aboard", "Allowed: Captain, Helm")


def test_a_stunt_for_someone_on_another_ship_is_only_idle(here):
    (here / "ships.toml").write_text(SHIPS)
    rules = {"modifier": [{"character": "Lookout", "to": "rake", "add": 1}]}
    with pytest.warns(UserWarning, match="Lookout is not in this battle"):
        wg.battle("gull:raker", "sloop:raker", ships="ships.toml", rules=rules, battles=50)


@pytest.mark.parametrize(
    ("crew", "reason"),
    [
        ([{"name": str(n)} for n in range(9)], "at most 8"),
        ([CAPTAIN, {"name": "captain"}], "character 2: the name 'captain' is used already"),
        ([{"pilot": 3}], "character 1: it has no name"),
        ([CAPTAIN | {"physique": 3}], "pilot, shoot, guile, nerve, craft, fate_points"),
        ([CAPTAIN | {"pilot": 99}], "from -10 to 20"),
        (3, "a list of up to 8 characters"),
    ],
)
def test_a_crew_that_cannot_be_is_refused(crew, reason):
    with pytest.raises(InputError, match=reason):
        matchup("sloop", "frigate", {"a.characters": crew})


@pytest.mark.parametrize("key", ["a.Helm.pilot", "sloop.characters.helm.pilot", "a.1.helm.pilot"])
def test_one_characters_field_can_be_set(key):
    case = matchup("sloop+frigate", "galleon", {"a.1.characters": [CAPTAIN, HELM]}, set={key: 6})
    assert [each.pilot for each in case.sides[0].ships[0].characters] == [0, 6]


def test_a_key_for_someone_who_is_not_aboard_is_refused():
    with pytest.raises(InputError, match=r"'cook' is not aboard a\. Allowed: Captain, Helm"):
        matchup("sloop", "frigate", {"a.characters": [CAPTAIN, HELM]}, set={"a.cook.pilot": 2})
