"""House rules as users meet them: files, names, keys, notes and results."""

import json
import tomllib

import pytest

import weathergage as wg
from sim.system import system_named
from tests.helpers import ROOT, cli, matchup, refused, said

pytestmark = pytest.mark.usefixtures("captains")

NINE = system_named("fate").house_parts.cookbook
KEEN = {"strategies": ROOT / "tests/data/keen.toml", "battles": 400}
SIDES = ("sloop:keen_raker", "frigate:keen_brawler")
SHORT = {"set": {"max_rounds": 4}, "battles": 1000}


def counts(*sides, **options):
    return wg.battle(*sides or SIDES, **KEEN | options).to_dict()["counts"]


@pytest.mark.parametrize("name", NINE)
def test_each_prints_as_a_file_that_plays_the_same(name, here):
    (here / "mine.toml").write_text(cli("rules", name).stdout)
    assert matchup("sloop", "sloop", "mine.toml") == matchup("sloop", "sloop", name)
    assert matchup("sloop", "sloop", name).house
    assert name in (ROOT / "docs/cookbook.md").read_text()


def test_rules_combine_in_every_way_of_writing_it(here):
    (here / "guns.toml").write_text(NINE["reload"])
    (here / "both.toml").write_text(NINE["boarding"] + NINE["reload"])
    ways = [
        ["boarding", "reload"],
        "boarding+guns.toml",
        "both.toml",
        ["reload", "boarding+reload"],
    ]
    with pytest.warns(UserWarning, match="reload is given twice"):
        found = [counts(rules=each) for each in ways]
    compared = wg.compare(*SIDES, ["boarding+reload", "reload"], rules="boarding", **KEEN).to_dict()
    found += [each["result"]["counts"] for each in compared["variants"]]
    assert found == found[:1] * 6
    assert counts(rules="reload") != found[0] != counts(rules="boarding")


def test_a_file_may_name_what_a_later_one_defines():
    rules = [{"modifier": [{"when": "loaded == 0", "to": "board", "add": -5}]}, "reload+boarding"]
    assert counts(rules=rules) != counts(rules=rules[1:])


def test_a_trigger_may_be_repeated_in_a_file():
    crew = tomllib.loads(NINE["crew"])["trigger"]
    result = wg.battle("sloop", "sloop", rules={"trigger": crew * 2, "max_rounds": 1}, battles=50)
    assert result.to_dict()["metrics"]["a"]["rule_a_shipmate_helps"]["used"]["value"] == 2


@pytest.mark.parametrize(
    ("name", "key", "old", "new"),
    [
        ("repairs", "tracks.timber.start=1", "start = 2", "start = 1"),
        ("repairs", "actions.repair.against=-2", "against = 1", "against = -2"),
        ("boarding", "actions.board.then.3.me.hit=4", "hit = 1", "hit = 4"),
        ("boarding", "actions.board.against=nerve", '"guard"', '"nerve"'),
        ("critical_hits", "triggers.critical_hit.roll=2", "roll = 0", "roll = 2"),
        ("weather_gage", "modifiers.1.add=3", "add = 1", "add = 3"),
    ],
)
def test_a_key_does_what_editing_the_file_does(name, key, old, new):
    edited = matchup("sloop", "sloop", tomllib.loads(NINE[name].replace(old, new)))
    assert matchup("sloop", "sloop", name, set=[key]) == edited != matchup("sloop", "sloop", name)


def test_a_tracks_start_goes_by_place_then_side_then_class():
    rules = {
        "tracks": {"wind": {"max": 9, "start": 1}},
        "a.2.wind": 4,
        "a.wind": 3,
        "sloop.wind": 2,
    }
    case = matchup("2xsloop", "sloop+frigate", rules)
    assert [case.track_of(case.house.tracks[0], *at)[0] for at in case.places] == [3, 4, 2, 1]


def test_a_key_may_be_for_a_variants_rule():
    found = wg.compare(*SIDES, "repairs", set=["a.timber=0", "actions.repair.against=-9"], **KEEN)
    a, b = (found.to_dict()["variants"][0]["result"]["metrics"][key]["rule_repair"] for key in "ab")
    assert (a["used"]["total"], b["works"]["value"]) == (0, 1)


@pytest.mark.end_to_end
def test_keys_are_swept_and_tuned(here, few_scripts):
    options = KEEN | {"rules": "boarding", "battles": 2000}
    swept = wg.sweep(*SIDES, "actions.board.roll=-3,6", **options).to_dict()["points"]
    assert swept[0]["score"]["high"] < 0.5 < swept[1]["score"]["low"]
    fix = wg.tune(
        *SIDES, vary="actions.board.roll=-3..6", tolerance=0.15, out="fix.toml", **options
    )
    (key, value), *_ = fix.to_dict()["proposals"][0]["set"].items()
    assert counts(rules="fix.toml") == counts(rules="boarding", set={key: value})


@pytest.mark.parametrize(
    "call",
    [
        lambda: wg.battle(*SIDES, rules="repairs+morale", set=["a.timber=1"], **KEEN),
        lambda: wg.compare(*SIDES, "reload+crew", set=["a.loaded=0"], **KEEN),
        lambda: wg.replay("2xsloop:keen_raker", SIDES[1], rules="boarding+crew", **KEEN),
    ],
)
def test_a_saved_result_runs_again(call, here):
    (saved := call()).save("saved.json")
    assert wg.rerun("saved.json").to_dict() == saved.to_dict()


def test_a_script_passes_over_what_the_rules_lack_and_the_result_says_so():
    own = {
        "careful": {
            "base": "raker",
            "action": [{"when": "timber > 0", "do": "hold"}, "board", "close", "rake", "advantage"],
        }
    }
    result = wg.battle("sloop:careful", "sloop:raker", strategies=own, battles=50).to_dict()
    assert result["metrics"]["a"]["actions"]["hold"]["total"] == 0
    assert [("board" in each, "timber" in each) for each in result["notes"]] == [
        (True, False),
        (False, True),
    ]


def test_a_result_says_when_scripts_fall_back_or_ignore_an_action():
    def notes(a, rules):
        return " ".join(wg.battle(a, a, rules=rules, **KEEN).to_dict()["notes"])

    assert "No side's script ever chooses board" in notes("sloop:brawler", "boarding")
    assert "It then falls back on reload." in notes("sloop:brawler", "reload")
    assert "ever chooses" not in notes("sloop:brawler", "reload") + notes(SIDES[1], "boarding")
    mixed = wg.battle(SIDES[0], "sloop:raker", rules="reload", **KEEN).to_dict()["notes"]
    assert "The script raker never chooses reload." in mixed
    assert "falls back" not in notes(SIDES[1], "reload")


def test_compare_says_which_actions_are_never_and_always_worth_taking():
    variants = {
        "bad": {"actions": {"scuttle": {"then": [{"me": {"hit": 1}}]}}},
        "good": {"actions": {"mortar": {"then": [{"enemy": {"hit": 3}}]}}},
    }
    result = wg.compare("sloop", "sloop", variants, expert=True, **SHORT)
    assert "With bad: The action scuttle is never used." in said(result)
    assert (
        "With good: For the first sloop and the second sloop, mortar crowds out everything else"
        in said(result)
    )
    assert [each["came_into_play"] for each in result.to_dict()["variants"]] == [False, True]


def test_a_trigger_that_changes_nothing_does_not_come_into_play():
    result = wg.compare("sloop:raker", "sloop:raker", "full_defence", battles=200)
    assert "with full defence, no battle of this matchup went differently" in said(result)
    assert "The trigger Braces is never set off." in said(result)


@pytest.mark.end_to_end
def test_a_learned_expert_plays_variants_with_other_actions():
    found = wg.compare("2xsloop", "sloop", ["boarding", "repairs+reload"], expert=True, **SHORT)
    actions = [each["result"]["new_actions"].keys() for each in found.to_dict()["variants"]]
    assert actions == [{"board"}, {"repair", "reload"}]


@pytest.mark.end_to_end
def test_a_saved_expert_keeps_to_the_actions_that_it_learned(here):
    wg.train("sloop", "sloop", rules="reload", out="mine.json", **SHORT)
    words = ["battle", "sloop:mine", "sloop", "--strategies", "mine.json", "-n", 50, "--rules"]
    assert cli(*words, "reload").exit_code == 0
    refused([*words, "reload+boarding"], "never learned board")


def test_a_users_words_stay_text(here):
    name, says = '=<b>Ram, "../{0}"</b>', "rams {enemy} <script>{x}</script>"
    rules = {"actions": {name: {"says": says, "then": [{"enemy": {"out": True}}]}}}
    options = {"rules": rules, "strategies": {"mine": {"action": name}}, "battles": 20}
    assert "rams sloop (b) <script>{x}</script>." in said(
        wg.replay("sloop:mine", "sloop", **options | {"battles": None})
    )
    result = wg.battle("sloop:mine", "sloop", out="page.html", records="each.csv", **options)
    assert ",b_ram_0_b," in (here / "each.csv").read_text()
    assert f"by the house rule {name}" in said(result.details)
    assert "<b>Ram" not in (here / "page.html").read_text()


def test_a_ship_named_like_one_of_our_tables_keeps_its_fields():
    ships = {name: {"base": "sloop"} for name in ("actions", "trigger")}
    case = matchup(
        "actions", "trigger", {"actions": {"shoot": 5}, "trigger": {"shoot": 6}}, ships=ships
    )
    assert [side.ships[0].shoot for side in case.sides] == [5, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[tracks.wounds]\nmax = 1", ["[tracks.wounds]", "our own names", "Rename"]),
        ("[tracks.pilot]\nmax = 1", ["[tracks.pilot]", "our own names"]),
        ('[tracks."2nd mast"]\nmax = 1', ["no condition could read"]),
        ("[tracks.wind]\nstart = 1", ["no max"]),
        ("[tracks.wind]\nmax = 1\nstart = 2", ["start cannot be 2", "0 to 1"]),
        ("[tracks.wind]\nmax = 1001", ["1 to 1,000"]),
        ("[actions.rake]", ["[actions.rake]", "our own actions"]),
        ('[actions.ram]\nroll = "piolt"\nagainst = 0', ["[actions.ram]", "'piolt'", "pilot"]),
        ('[actions.ram]\nroll = "pilot"', ["no against"]),
        ('[actions.ram]\nwhen = "timbre > 0"', ["[actions.ram]", "unknown name 'timbre'"]),
        ('[actions.ram]\nwhen = "margin > 0"', ["unknown name 'margin'"]),
        ("[actions.ram]\nthen = [{}, { me = { hitt = 1 } }]", ["entry 2", "Did you mean 'hit'"]),
        ("[actions.ram]\nthen = [{ me = { hit = -1 } }]", ["me.hit cannot be -1"]),
        ("[actions.ram]\nthen = [{ me = { hit = \"__import__('os')\" } }]", ["is not allowed"]),
        ("[actions.sunk]\nthen = [{ me = { out = true } }]", ["our own endings"]),
        (
            '[[trigger]]\nname = "Fire"\non = ["bord"]',
            ["the trigger 'Fire'", "Did you mean 'board'"],
        ),
        ('[[trigger]]\nname = "Fire"', ["no on"]),
        ('[[forbid]]\nactions = ["ram"]', ["forbid 1", "unknown action 'ram'"]),
        (
            '[actions.board]\nwhen = "true"',
            ["[actions.board] clashes", "the house rule boarding", "Rename"],
        ),
        ('[[trigger]]\nname = "Board"\non = "turn"', ["clashes with [actions.board]"]),
        ('"actions.board.then.4.me.hit" = 1', ["unknown key of actions.board", "then.3.me.hit"]),
        ('"actions.repair.against" = 1', ["Add --rules repairs"]),
        ("".join(f"[tracks.t{n}]\nmax = 1\n" for n in range(21)), ["21 tracks", "limit is 20"]),
        ("".join(f"[actions.a{n}]\n" for n in range(20)), ["21 new actions", "limit is 20"]),
        ('[[trigger]]\non = "turn"\n' * 51, ["51 triggers", "limit is 50"]),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_a_bad_file_is_refused(text, expected, here):
    (here / "mine.toml").write_text(text)
    refused(
        ["battle", "sloop", "sloop", "--rules", "boarding", "--rules", "mine.toml"],
        "mine.toml",
        *expected,
    )


def test_other_mistakes_are_refused(here):
    battle = ["battle", "sloop", "sloop"]
    refused([*battle, "--rules", "bording"], "Did you mean 'boarding'")
    refused([*battle, "--rules", "boarding", "--system", "tempo"], "belongs to the fate system")
    refused(
        [*battle, "--rules", "repairs", "--set", "a.timber=3"], "a.timber cannot be 3", "0 to 2"
    )
    refused([*battle, "--set", "a.timber=1"], "unknown field 'timber'")
    (here / "mine.json").write_text(json.dumps({"mine": {"action": ["bord", "hold"]}}))
    refused([*battle, "--strategies", "mine.json"], "mine.json", "Did you mean 'board'")


def test_the_solver_takes_as_many_actions_as_a_file_may_have():
    actions = {f"a{n}": {"then": [{"enemy": {"out": n == 19}}]} for n in range(20)}
    rules = {"actions": actions, "max_rounds": 1, "first": "a"}
    for a in ("sloop:optimal", "sloop:last"):
        solved = wg.solve(a, "sloop", rules=rules, strategies={"last": {"action": "a19"}})
        assert solved.to_dict()["endings"]["a19"]["value"] == 1


def test_tracks_count_towards_the_solvers_limit():
    rules = {"tracks": {"wind": {"max": 1000}}, "actions": {"x": {"then": [{"me": {"wind": 1}}]}}}
    with pytest.raises(wg.InputError, match="states, and the limit is 8,000,000"):
        wg.solve("sloop", "sloop", rules=rules)


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    "words",
    [
        "battle sloop:keen_raker 2xsloop:keen_brawler",
        "solve sloop sloop:keen_raker",
        "replay sloop:keen_brawler sloop:keen_brawler --battle 1",
        "advise sloop:keen_raker sloop:brawler --set max_rounds=1",
        "advise 2xsloop sloop:brawler",
        "encounter sloop sloop:keen_brawler",
        "matrix --play keen_raker --roster sloop --roster frigate",
        "compare --variant chain_shot --roster sloop --adapt",
        "worth sloop:keen_brawler frigate:brawler --max 2",
        "weights sloop:keen_raker sloop:brawler",
        "rules",
        "strategies keen_raker",
    ],
)
def test_every_command_takes_them_with_a_scene(words, here, few_scripts):
    shared = ["--scene", "fight", "--set", "max_rounds=3", "--strategies", KEEN["strategies"]]
    rules = ["--rules", "boarding+reload+morale+critical_hits", "-n", 200, "--out", "page.html"]
    name, *rest = words.split()
    result = cli(name, *shared, *rest, *rules)
    assert result.exit_code == 0, result.stderr
    assert "sloop" in (here / "page.html").read_text() or name == "strategies"


def test_a_study_takes_them_by_name(here):
    (here / "mine").mkdir()
    (here / "mine/guns.toml").write_text(NINE["reload"])
    (here / "mine/study.toml").write_text(
        'rules = ["morale", "guns.toml+crew"]\nvariants = ["boarding+critical_hits"]\n'
        'roster = ["sloop", "frigate"]\nplay = ["raker"]\nbattles = 100\n'
        'sections = ["profiles", "variants"]'
    )
    wg.report("mine/study.toml", out="report")
    page = (here / "report/index.html").read_text()
    assert ("House rule: Guns fired" in page, "board was not tried" in page) == (True, True)
