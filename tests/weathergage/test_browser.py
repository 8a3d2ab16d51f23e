"""What the web page asks of the engine. The page itself is tested in `web/tests`."""

import base64
import io
import json
import re
import shlex
import tomllib
import zipfile

import pytest

import weathergage as wg
from analysis.questions.tune import side_effects
from sim.scenario.settings.fields import fields_of
from sim.system import SYSTEMS, system_named
from tests.helpers import ROOT, cli, error_of
from weathergage import _browser
from weathergage._browser import call, team
from weathergage._browser.forms import Form, toml_of
from weathergage._browser.setup import Setup


def seat(ship, strategy="", count="1"):
    return {"fleet": [{"count": count, "ship": ship, "apart": False}], "strategy": strategy}


def crewed(crew, ship="sloop", strategy="raker", count="1", within="1"):
    group = {"count": count, "ship": ship, "apart": False, "crews": {within: crew}}
    return {"fleet": [group], "strategy": strategy}


def setup_of(**more):
    return dict.fromkeys(Setup.__annotations__, "") | {
        "system": "fate",
        "a": seat("sloop"),
        "b": seat("frigate"),
        "set": {},
        "house": [],
        "files": [],
        "table": [],
        "forms": [],
        "settled": False,
        "battles": "300",
        "cell_battles": "60",
        **more,
    }


def file(name, kind, text):
    return {"name": name, "kind": kind, "text": text}


def form(kind, **more):
    return dict.fromkeys(Form.__annotations__, "") | {
        "kind": kind,
        "name": "Mine",
        "when": [],
        "effects": [],
        **more,
    }


def effect(on, what, amount, whom="enemy", brief=False):
    return {"on": on, "whom": whom, "what": what, "amount": amount, "brief": brief}


def reply(method, going_on=lambda *_: True, **arguments):
    return json.loads(call(method, json.dumps(arguments), going_on))


def ask(method, **arguments):
    found = reply(method, **arguments)
    assert "value" in found, found
    return found["value"]


def answered(view, setup):
    """As the page does it; where it can, in three uneven slices, merged out of order and in two steps."""
    asked, tallies = {"view": view, "setup": setup}, []
    if (plan := ask("plan", **asked))["kind"] == "experts":
        wanted = range(len(ask("trainings", **asked)["keys"]))
        learners = [ask("train", **asked, number=number)["learner"] for number in wanted]
        plan = ask("ready", **asked, learners=learners)
    if plan["kind"] == "sliced":
        edges = (0, 7, plan["battles"] // 2, plan["battles"])
        one, two, three = (
            ask("play", **asked, start=edges[n], stop=edges[n + 1])["tallies"] for n in range(3)
        )
        tallies = [ask("show", **asked, tallies=[three, one], final=False)["kept"], two]
    return ask("show", **asked, tallies=tallies, final=True)


def downloaded(view, setup, kept, form):
    files = ask("download", view=view, setup=setup, kept=kept, form=form, backup="{}")["files"]
    return {name: base64.b64decode(each) for name, each in files.items()}


def unzipped(view, setup, kept, folder):
    archive = downloaded(view, setup, kept, "zip")["weathergage.zip"]
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return (folder / "command.txt").read_text().splitlines()


def typed(line):
    result = cli(*shlex.split(line)[1:], "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def counts(data):
    battles = data.get("cells") or [data.get("baseline", data)]
    return [each["counts"] for each in battles + [v["result"] for v in data.get("variants", ())]]


def words(answer):
    return " ".join(each["text"] for each in answer["blocks"] if each["kind"] == "text")


SHORT = {"max_rounds": "5"}
SLOOP = {"pilot": "3", "shoot": "2", "physique": "1", "boxes": "2", "consequences": "1"}
SHEET = "name\tbase\tshoot\nBlack Gull\tsloop\t4\nhulk\tgalleon\t1\n"
BASES = file("../ships.csv", "ships", "name,base,pilot\nb,frigate,0\nhulk,sloop,1")
RAM = """
[actions.ram]
when = "range == 'close'"
then = [{ enemy = { hit = 1 } }]
"""
RAMMER = '[rammer]\nbase = "brawler"\naction = ["ram", "close", "broadside"]'
MIXED = {
    "fleet": [
        {"count": "3", "ship": "sloop", "apart": False},
        {"count": "2", "ship": "frigate", "apart": True},
    ],
    "strategy": "raker",
}
PARTY = [
    {"name": 'Zo\u00eb "Helm", a=b', "pilot": "Great", "shoot": ""},
    {"name": "12", "craft": " 3", "fate_points": "2"},
]
GULL = """
[gull]
base = "sloop"
consequences = [4]
characters = [{ name = "Cook", craft = 2 }]
[ox]
base = "galleon"
consequences = [2, 2, 4, 6]
"""
CASES = {
    "a crew": ("battle", {"a": crewed(PARTY), "b": seat("frigate", "brawler"), "set": SHORT}),
    "a crew under house rules": (
        "rules",
        {
            "a": crewed(PARTY),
            "b": seat("frigate", "brawler"),
            "set": {"a.consequences": "2,2,4", **SHORT},
        },
    ),
    "duel": (
        "battle",
        {"set": {"a.fate_points": "2", "b.marked_boxes": "1+2", **SHORT}, "seed": "7"},
    ),
    "fleet": ("battle", {"a": MIXED, "set": {"a.2.shoot": "5", **SHORT}}),
    "tempo": ("battle", {"system": "tempo", "b": seat("frigate", "expert"), "set": SHORT}),
    "scene": ("battle", {"scene": "escape", "b": seat("frigate", "brawler"), "set": SHORT}),
    "scripts": ("battle", {"a": seat("sloop", "raker"), "b": seat("frigate", "captain")}),
    "new actions": ("battle", {"scene": "fight", "house": ["boarding"], "set": SHORT}),
    "pasted": ("battle", {"ships": SHEET, "a": seat("Black Gull", "raker"), "set": SHORT}),
    "several files": (
        "battle",
        {
            "ships": SHEET,
            "files": [BASES, file("a+b.toml", "rules", "rake_bonus = 2")],
            "a": seat("Black Gull", "raker"),
            "b": seat("hulk", "raker"),
        },
    ),
    "a strategy for a new action": (
        "rules",
        {
            "files": [file("ram.toml", "rules", RAM)],
            "strategies": RAMMER,
            "a": seat("sloop", "rammer"),
            "b": seat("frigate", "raker"),
        },
    ),
    "rules": ("rules", {"house": ["morale"], "rules": "rake_bonus = 1", "set": SHORT}),
    "rules that no script knows": ("rules", {"house": ["boarding"], "set": SHORT}),
    "rules of experts": ("rules", {"scene": "fight", "set": {"max_invokes": "1", **SHORT}}),
    "ordinary": ("battle", {"a": seat("sloop", "ordinary"), "skill": "5", "set": SHORT}),
    "the table": (
        "battle",
        {
            "ships": SHEET,
            "table": [{"name": "hulk", "values": SLOOP}],
            "a": seat("hulk", "raker"),
            "set": SHORT,
        },
    ),
    "roster": ("roster", {"ships": SHEET, "scene": "fight", "set": {"max_rounds": "2"}}),
}


@pytest.mark.end_to_end
@pytest.mark.parametrize(("view", "more"), CASES.values(), ids=CASES)
def test_the_command_line_gives_the_same(here, view, more):
    answer = answered(view, setup := setup_of(**more))
    (packed,) = unzipped(view, setup, answer["kept"], here)
    (result,) = map(json.loads, downloaded(view, setup, answer["kept"], "json").values())
    assert typed(answer["command"]) == result
    assert counts(typed(packed)) == counts(result)
    assert answer["learned"] == ("rerun" in packed) == bool(result.get("experts"))
    assert "--" not in words(answer)
    (sheet,) = downloaded(view, setup, answer["kept"], "csv").values()
    assert sheet.decode() == cli(*shlex.split(answer["command"])[1:], "--csv").stdout


@pytest.mark.parametrize("view", ["battle", "rules", "roster"])
def test_a_provisional_figure_has_no_verdict_and_waits_for_nothing(view, monkeypatch):
    monkeypatch.setattr("sim.run.runner.Runner.train", None)
    monkeypatch.setattr("sim.fate.solver.game.Game.induce", None)
    setup = setup_of(house=["boarding"], set=SHORT)
    lead, picture = ask("provisional", view=view, setup=setup, by="weights")["blocks"]
    assert (lead["text"].split()[0], picture["kind"]) == ("Provisional", "picture")


def test_a_script_gives_the_first_figure_only_where_the_starting_weights_are_slow():
    fleet = setup_of(a=seat("sloop", count="3"), b=seat("frigate", "raker"), set=SHORT, ships=SHEET)
    plans = (ask("plan", view="battle", setup=each) for each in (setup_of(set=SHORT), fleet))
    assert [each["glances"] for each in plans] == [["weights"], ["scripts", "weights"]]
    lead, picture = ask("provisional", view="battle", setup=fleet, by="scripts")["blocks"]
    assert lead["text"].startswith("Provisional")
    assert all(
        each in picture["alt"] for each in ("sloops (playing captain)", "frigate (playing raker)")
    )


def test_one_worker_takes_what_another_has_learned(cache, monkeypatch):
    asked = {"view": "battle", "setup": setup_of(system="tempo", set={"max_rounds": "2"})}
    learners = [ask("train", **asked, number=0)["learner"]]
    monkeypatch.setenv("WEATHERGAGE_CACHE", str(cache / "other"))
    monkeypatch.setattr("sim.run.trainer.improve", None)
    monkeypatch.setattr("sim.run.trainer.settle", None)
    assert ask("ready", **asked, learners=learners)["kind"] == "sliced"
    assert ask("train", **asked, number=0)["learner"] == learners[0]
    elsewhere = {"view": "replay", "setup": asked["setup"] | {"battles": "5"}}
    assert ask("trainings", **elsewhere) == ask("trainings", **asked)


def test_a_variant_is_the_battle_of_the_same_setup():
    setup = setup_of(rules="sloop.shoot = 0", house=["long_guns"], set={"a.shoot": "5", **SHORT})
    setup |= {"a": seat("sloop", "captain"), "b": seat("frigate", "captain")}
    battle, compared = (
        json.loads(*downloaded(view, setup, answered(view, setup)["kept"], "json").values())
        for view in ("battle", "rules")
    )
    assert compared["variants"][0]["result"]["counts"] == battle["counts"]
    assert compared["baseline"]["ships"]["a"][0]["shoot"] == battle["ships"]["a"][0]["shoot"] == 5


def names_aboard(result, side="a"):
    return [[c["name"] for c in ship.get("characters", ())] for ship in result["ships"][side]]


def test_a_crew_is_aboard_its_own_ship_in_place_of_any_that_it_came_with():
    fleet = [
        {"count": "2", "ship": "gull", "apart": False, "crews": {"2": [], "3": PARTY[:1]}},
        {"count": "2", "ship": "ox", "apart": False, "crews": {"2": PARTY[1:]}},
    ]
    setup = setup_of(ships=GULL, a={"fleet": fleet, "strategy": "raker"}, set=SHORT)
    setup["b"] = seat("frigate", "brawler")
    result = json.loads(answered("battle", setup)["kept"])
    assert names_aboard(result) == [["Cook"], [], [], ["12"]]
    assert result["ships"]["a"][3]["characters"][0]["craft"] == 3
    came_with = [each.get("characters") for each in ask("describe", setup=setup)["seats"]["a"]]
    assert came_with == [[{"name": "Cook", "craft": "2"}]] * 2 + [None] * 2


def test_a_crew_is_no_house_rule_and_outranks_one():
    setup = setup_of(a=crewed(PARTY[1:]), b=seat("frigate", "brawler"))
    assert json.loads(answered("rules", setup)["kept"])["kind"] == "battle"
    setup["rules"] = 'sloop.characters = [{ name = "Cook" }]'
    compared = json.loads(answered("rules", setup)["kept"])
    both = (compared["baseline"], compared["variants"][0]["result"])
    assert list(map(names_aboard, both)) == [[["12"]]] * 2


def test_a_form_makes_a_characters_stunt_and_a_support():
    forms = [
        form("stunt", ship="a", character="12", to="craft", add="2"),
        form(
            "action",
            name="patch",
            roll="craft",
            against="1",
            support=True,
            effects=[effect("success", "invokes", "1", "me")],
        ),
    ]
    script = '[handy]\nbase = "raker"\nsupport = ["patch"]'
    setup = setup_of(a=crewed(PARTY, strategy="handy"), b=seat("frigate", "brawler"), set=SHORT)
    setup |= {"forms": forms, "strategies": script}
    stunt, action = (each["words"] for each in ask("describe", setup=setup)["forms"])
    assert stunt.startswith("12's Mine") and "or a support" in action
    events = json.loads(answered("replay", setup)["kept"])["events"]
    assert any("12" in each["text"] and "patch" in each["text"] for each in events)
    refusal = reply("plan", view="battle", setup=setup | {"a": crewed(PARTY[:1])})["refusal"]
    assert refusal.startswith("the rules that you made: ") and "not aboard" in refusal


def test_ships_go_through_the_table_with_their_crews_and_their_slots():
    roster = ask("describe", setup=setup_of(ships=GULL))["roster"]
    found = ask("describe", setup=setup_of(table=roster))
    assert (found["errors"], found["roster"]) == ({}, roster)
    assert [each["values"]["consequences"] for each in roster] == ["[4]", "[2, 2, 4, 6]"]
    edited = [roster[1] | {"values": roster[1]["values"] | {"consequences": "2,2"}}]
    assert (
        ask("describe", setup=setup_of(table=edited))["roster"][0]["values"]["consequences"]
        == "[2, 2]"
    )
    assert roster[0]["characters"] == [{"name": "Cook", "craft": "2"}]


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_crew_list_has_the_systems_own_fields_and_is_no_stat(name):
    found = ask("describe", setup=setup_of(system=name))
    assert "characters" not in [each["key"] for each in found["fields"]]
    spec = fields_of(system_named(name).ship).get("characters")
    offered = found["crew_list"] and [each["key"] for each in found["crew_list"]["fields"]]
    assert offered == (spec and list(fields_of(spec.record)))


def test_a_replay():
    answer = answered("replay", setup_of(replay="3", set=SHORT))
    events = wg.replay("sloop", "frigate", 3, set=SHORT).to_dict()["events"]
    told = [lines for turn in answer["turns"] for lines in turn["events"]]
    assert [len(each) for each in told] == [1 + len(each["details"]) for each in events]


@pytest.mark.parametrize(
    "more",
    [
        {"a": seat("galleon", "brawler", "3"), "house": ["crew"], "scene": "fight"},
        {"a": seat("sloop", "gunner"), "system": "tempo"},
    ],
    ids=["a fleet", "tempo"],
)
def test_a_replay_goes_by_turns_and_has_every_ship_from_the_start(more):
    turns = answered("replay", setup_of(**more, b=seat("frigate", "captain"), set=SHORT))["turns"]
    ships = int(more["a"]["fleet"][0]["count"]) + 1
    assert len(turns[0]["ships"]) == ships
    assert 2 <= sum(each["round"] == 1 for each in turns) <= ships
    marks = (
        m for turn in turns for s in turn["ships"].values() for _, own in s["tracks"] for m in own
    )
    assert any(ticked for _, ticked in marks)


@pytest.mark.end_to_end
def test_an_encounter_has_its_page_and_leaves_side_b_out():
    more = {"set": {"b.shoot": "9", "max_rounds": "3"}, "win": "50%", "ships": SHEET}
    more["a"] = crewed(PARTY, strategy="")
    answer = answered("encounter", setup_of(**more))
    assert "opponents were tried" in answer["handout"]
    assert "Zo\u00eb" in answer["handout"] and "characters.toml" in answer["command"]
    assert "b.shoot=9" not in answer["command"]
    asked = {"view": "encounter", "setup": setup_of(**more)}
    assert ask("recall", **asked, kept=answer["kept"], brief="") == answer
    from_a_link = ask("recall", **asked, kept="", brief=answer["brief"])
    assert from_a_link["handout"] == answer["handout"]
    assert len(answer["brief"]) < len(answer["kept"]) / 5
    for damaged in (answer["brief"][:-9], answer["brief"].replace('"score"', '"x"'), "[]"):
        assert "damaged" in reply("recall", **asked, kept="", brief=damaged)["refusal"]


@pytest.mark.end_to_end
def test_a_saved_expert_plays_its_battle_and_yields_to_expert_in_a_comparison(here):
    wg.train("sloop", "frigate", set={"max_rounds": 3}, battles=10, out="mine.json")
    saved = (here / "mine.json").read_text()
    setup = setup_of(a=seat("sloop", "trained"), b=seat("frigate", "trained"))
    setup |= {"set": {"max_rounds": "3"}, "trained": saved, "trained_without": saved}
    assert words(answered("battle", setup)).count("sloop (playing trained)") > 0
    assert "trained for other" in words(answered("battle", setup | {"set": SHORT}))
    assert "playing trained" not in words(answered("rules", setup))
    other_choices = words(answered("battle", setup | {"house": ["boarding"]}))
    assert "expert plays in its place" in other_choices
    assert "playing trained" not in other_choices


@pytest.mark.parametrize(
    ("more", "field", "reason"),
    [
        ({"set": {"a.shoot": "lots"}}, "set.a.shoot", "'lots'. Allowed: a whole number from -10"),
        ({"set": {"a.shoot": "3,max_rounds=2"}}, "set.a.shoot", "Allowed"),
        ({"set": {"a.marked_boxes": "3", "a.boxes": "2"}}, "set.a.marked_boxes", "1 to 2"),
        ({"set": {"nonsense": "1"}}, "set.nonsense", "unknown switch"),
        ({"a": seat("sloop", count="31")}, "a", "from 1 to 30"),
        (
            {"b": {**MIXED, "fleet": [{**each, "count": "1"} for each in MIXED["fleet"]]}},
            "b",
            "cannot start split",
        ),
        ({"a": crewed([{"name": " "}, *PARTY])}, "crew.a.1.0.name", "character 1: name cannot"),
        (
            {"b": crewed([{"name": "Helm"}, {"name": "helm"}], count="3", within="2")},
            "crew.b.2.1.name",
            "side b, ship 2, character 2: the name 'helm' is used already, by character 1",
        ),
        (
            {"a": crewed([{"name": "Helm", "fate_points": "x"}])},
            "crew.a.1.0.fate_points",
            "character 1: fate points cannot be 'x'. Allowed",
        ),
        ({"a": crewed([{"name": f"{n}"} for n in range(9)])}, "crew.a.1", "at most 8"),
        ({"a": crewed([{"name": "Helm", "luck": "1"}])}, "crew.a.1", "luck"),
        ({"a": crewed(PARTY, count="")}, "a", "from 1 to 30"),
        ({"b": seat("raft")}, "b", "unknown ship 'raft'"),
        ({"ships": "name,base,shoot\nx,sloop,2.5"}, "ships", "the pasted ships: row 2"),
        ({"files": [file("x.xlsx", "workbook", "%%")]}, "files.x.xlsx", "x.xlsx"),
        (
            {"ships": "name,base\na,b", "files": [BASES, file("r", "rules", "x = 1")]},
            "files.r",
            "x",
        ),
        ({"rules": "max_rounds = "}, "rules", "your rules in TOML: line 1"),
        ({"rules": 'system = "tempo"'}, "rules", "Pick that system at the top of the page."),
        ({"house": ["mutiny"]}, "house", "unknown house rule"),
        ({"scene": "picnic"}, "scene", "unknown scene"),
        ({"trained": "{}"}, "trained", "not a saved expert"),
        ({"battles": "2000000000"}, "battles", "1,000,000,000"),
        ({"rounds": "8..4"}, "rounds", "reversed"),
        ({"rounds": "4.."}, "rounds", "both of its ends"),
        ({"skill": "200"}, "skill", "skill cannot be"),
        ({"win": "x"}, "win", "the chance cannot be 'x'"),
        (
            {"table": [{"name": "x", "values": SLOOP | {"boxes": ""}}]},
            "table.0.boxes",
            "x: boxes cannot be ''",
        ),
        (
            {"table": [{"name": each, "values": SLOOP} for each in "xX"]},
            "table.1.name",
            "two ships are named X",
        ),
        (
            {"table": [{"name": "x", "values": SLOOP | {"marked_boxes": "9"}}]},
            "table",
            "the table of ships: ",
        ),
        ({"forms": [form("action", name="rake")]}, "forms", "one of our own actions"),
        ({"forms": [form("action"), form("action")]}, "forms.1", "another action has that name"),
        (
            {"forms": [form("action", effects=[effect("success", "hit", "1")])]},
            "forms.0",
            "nothing is rolled",
        ),
        ({"forms": [form("trigger")], "system": "tempo"}, "forms.0", "no new actions or triggers"),
    ],
)
def test_an_error_is_given_to_its_field(more, field, reason):
    found = ask("describe", setup=setup_of(**more))
    assert list(found["errors"]) == [field]
    assert reason in found["errors"][field]
    unmade = r"(?<!NAME)\.(toml|json|csv)|^--"
    assert field.startswith("files") or not re.search(unmade, found["errors"][field])
    assert "galleon" in found["ships"]


def test_a_duel_too_large_to_solve_here_gives_its_command(here):
    small = setup_of(a=seat("sloop", "optimal"), set={"max_rounds": "2"})
    assert "sloop (playing optimal)" in words(answered("battle", small))
    large = small | {"set": {"a.fate_points": "5", "b.fate_points": "5"}}
    plan = ask("plan", view="battle", setup=large)
    assert [plan["command"]] == unzipped("battle", large, "", here)
    assert plan["command"].startswith("weathergage battle sloop:optimal frigate")


@pytest.mark.parametrize(
    ("view", "more"),
    [
        ("battle", {"battles": "50,000,000"}),
        ("roster", {"ships": "name,base\n" + "".join(f"s{n},sloop\n" for n in range(50))}),
        ("replay", {"a": seat("sloop", count="30"), "set": {"max_rounds": "1000"}}),
    ],
)
def test_a_long_run_is_known_before_it_starts(view, more):
    plans = (ask("plan", view=view, setup=setup_of(**each)) for each in ({"battles": ""}, more))
    assert [each["long"] for each in plans] == [False, True]


def test_work_can_be_cancelled():
    asked = {"view": "battle", "setup": setup_of(set=SHORT), "start": 0, "stop": 300}
    assert reply("play", lambda step, done, best: done == 0, **asked) == {"cancelled": True}


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("ships.csv", "ships"),
        ("ships.toml", "ships"),
        ("strategies.toml", "strategies"),
        ("house_rules.toml", "rules"),
        ("party.toml", "rules"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_dropped_file_finds_its_field(name, field, encoding):
    text = (ROOT / "weathergage/examples/fate" / name).read_text()
    content = base64.b64encode(text.encode(encoding)).decode()
    found = ask("sort", system="fate", name=f"../{name}", content=content)
    assert (found["kind"], found["text"]) == (field, text)
    assert not ask("describe", setup=setup_of(files=[file(found["name"], field, text)]))["errors"]


def dropping(method, name, content=None):
    content = (ROOT / "tests/data/sheets" / name).read_bytes() if content is None else content
    return reply(method, system="fate", name=name, content=base64.b64encode(content).decode())


@pytest.mark.parametrize(
    ("name", "ship", "pilot"),
    [("grey-heron.fari.json", "Grey Heron", "3"), ("old-ox.foundry.json", "Old Ox", "1")],
)
def test_a_dropped_sheet_is_a_character_or_a_ship(name, ship, pilot):
    aboard = dropping("character", name)["value"]
    assert (aboard["character"]["name"], aboard["character"]["pilot"]) == (ship, pilot)
    assert aboard["notices"]
    given = dropping("sort", name)["value"]
    files = [file(name, given["kind"], given["text"])]
    found = ask("describe", setup=setup_of(files=files, a=crewed([aboard["character"]], ship)))
    assert (found["errors"], found["roster"][0]["values"]["pilot"]) == ({}, pilot)


def test_a_note_on_boxes_of_one_point_names_the_pages_switch():
    ships = "name,base,boxes\nx,sloop,[1][1][1]"
    (note,) = ask("describe", setup=setup_of(ships=ships))["notices"]
    assert note.endswith("condensed, among the switches in House rules.")


@pytest.mark.parametrize(
    ("method", "name", "content"),
    [
        ("sort", "wizard.json", b'{"name": "Wizard", "level": 3, "data": {"hp": 9}}'),
        ("character", "wizard.json", b'{"name": "Wizard", "level": 3}'),
        ("character", "ships.csv", SHEET.encode()),
        ("character", "face.png", b"\x89PNG\0\0\0\xff"),
    ],
)
def test_a_file_from_elsewhere_is_told_what_is_allowed(method, name, content):
    refusal = dropping(method, name, content)["refusal"]
    assert refusal.startswith(f"{name}: ") and "Fari or Foundry" in refusal


@pytest.mark.parametrize("text", [b'{"max_round": 3}', b'{"gull": {"shoot": 3}}', b'{"a.shot": 3}'])
def test_rules_in_json_are_not_taken_for_another_games_file(text):
    assert dropping("sort", "mine.json", text)["value"]["kind"] == "rules"


def test_an_empty_file_replaces_nothing():
    assert reply("sort", system="fate", name="x.csv", content="") == {
        "refusal": "x.csv: it is empty."
    }


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nname;base\nketch;sloop",
        "name\tbase\tnotes\nketch\tsloop\tguns = 4",
        "Our ships\n\n| name | base |\n|:---|---|\n| ketch | sloop |",
        '[ketch]\n\tbase = "sloop"',
        '{"ketch": {"base": "sloop"}}',
    ],
)
def test_pasted_ships_are_known_by_what_they_hold(text):
    found = ask("describe", setup=setup_of(ships=text))
    assert (found["errors"], found["ships"][0]) == ({}, "ketch")


def test_a_forms_effects_add_up_are_used_up_and_wear_off():
    effects = [
        effect("always", "invokes", "1", "me"),
        effect("success", "pilot", "-2", brief=True),
        effect("style", "invokes", "2", "me"),
    ]
    made = form("action", roll="6", against="-6", uses="1", effects=effects, ship="a")
    scripts = {"mine": {"action": ["mine", "hold"]}, "idle": {"action": "hold"}}
    rules = tomllib.loads(toml_of([made], system_named("fate")))
    events = wg.replay(
        "sloop:mine", "frigate:idle", rules=rules, strategies=scripts, set="max_rounds=3"
    ).to_dict()["events"]
    turns = [each for each in events if each["kind"] == "turn"]
    assert [each["action"] for each in turns[::2]] == ["mine", "hold", "hold"]
    assert turns[0]["actor"]["invokes"] == 3
    assert [each["actor"]["tracks"]["pilot_from_mine"] for each in turns[1::2]] == [1, 0, 0]


@pytest.mark.parametrize("name", SYSTEMS)
def test_all_that_the_help_and_the_forms_offer_is_sound(name):
    offered = ask("describe", setup=setup_of(system=name))
    choices = offered["form_choices"]
    forms = [
        form("stunt", when=[when], to=choices["rolls"][0][0], add="1")
        for when, _ in choices["conditions"]
    ]
    forms += [
        form(
            "trigger",
            name=f"{each['key']} {amount}",
            on=cause,
            effects=[effect("always", each["key"], amount)],
        )
        for each, (cause, _) in zip(choices["effects"], choices["causes"], strict=False)
        for amount, _ in each["amounts"]
    ]
    found = ask(
        "describe", setup=setup_of(system=name, forms=forms, rules=offered["toml_help"]["example"])
    )
    assert found["errors"] == {}
    assert all(each["words"] for each in found["forms"])


@pytest.mark.parametrize("form", ["md", "html"])
def test_the_book_has_the_tables_edits_and_the_sheets_notes_and_can_be_dropped_again(form, here):
    edited = [{"name": "Ox", "values": {"base": "galleon", "shoot": "1"}}]
    setup = setup_of(ships="name,base,notes\nOx,galleon,slow", table=edited)
    given = {"view": "ships", "setup": setup, "kept": "", "form": form, "backup": ""}
    ((name, content),) = reply("download", **given)["value"]["files"].items()
    (here / name).write_bytes(base64.b64decode(content))
    found = wg.ships(ships=name).to_dict()
    assert (found["ships"][0]["shoot"], found["ship_notes"]) == (1, {"Ox": "slow"})
    assert reply("sort", system="fate", name=name, content=content)["value"]["kind"] == "ships"


UNFAIR = "name,base,shoot,cost\nGull,sloop,3,1\nOld Ox,sloop,,2"
BRIEF = {"max_rounds": "8", "max_invokes": "1"}


def test_the_roster_has_the_findings_of_the_overview():
    (found, *_) = ask("broken", view="roster", setup=setup_of(ships=UNFAIR, set=BRIEF))["blocks"]
    assert found["text"].startswith("The Gull (cost 1) beats the Old Ox (cost 2) in a fight")


def test_a_rosters_fix_goes_in_the_table_but_for_a_stat_that_a_rule_has_set():
    ships = "name,base,pilot,shoot,cost\nGull,sloop,3,3,1\nOld Ox,sloop,3,2,2"
    held = {f"{ship}.pilot": "3" for ship in ("Gull", "Old Ox")}
    for more, kept in (({}, "table"), (held, "set")):
        found = ask("fix", view="roster", setup=setup_of(ships=ships, set=BRIEF | more))
        best = found["proposals"][0]
        assert (best["scene"], bool(best[kept])) == ("fight", True)
        assert "pilot" in json.dumps(best[kept]) and not (best["set"] and best["table"])


def test_a_pairs_fix_outranks_the_sides_own_changes(here, few_scripts, monkeypatch):
    monkeypatch.setattr(side_effects, "ROSTER_PAIRS", 0)  # as no other pair is looked at
    sides = {"a": seat("sloop", "raker"), "b": seat("frigate", "brawler")}
    setup = setup_of(**sides, set={"a.shoot": "0", "a.pilot": "2", "a.boxes": "1"}, battles="20000")
    best = ask("fix", view="battle", setup=setup)["proposals"][0]
    assert all(re.match(r"[ab]\.1\.", key) for key in best["set"])
    kept = answered("battle", setup | {"set": setup["set"] | best["set"]})["kept"]
    assert json.loads(kept)["score"]["value"] == pytest.approx(0.5, abs=0.05 + error_of(0.5, 20000))


def test_a_fix_that_is_stopped_gives_the_best_so_far():
    seen = []

    def going_on(step, done, best):
        seen.append(best)
        return not best

    found = reply("fix", going_on, view="roster", setup=setup_of(ships=UNFAIR, set=BRIEF))["value"]
    assert seen[-1] == "The nearest so far: no change."
    assert found["blocks"][0]["text"].startswith("The search was interrupted")


@pytest.mark.end_to_end
@pytest.mark.parametrize("is_sound", [True, False])
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_team_changes_no_answer_even_if_it_fails(system, is_sound, monkeypatch, cache):
    asked = {"view": "roster", "setup": setup_of(system=system, set={"max_rounds": "2"})}
    asked["setup"]["ships"] = "name,base,cost\nx,sloop,2\ny,frigate,1\nz,sloop,3"
    parcels = []

    def send(parcel):
        parcels.append(parcel)
        return team.work(**json.loads(parcel))["done"] if is_sound else ""

    monkeypatch.setattr(_browser, "resolve_name", lambda name: lambda promised: promised)
    shared = json.loads(call("broken", json.dumps(asked), lambda *_: True, 2, send))
    assert parcels and shared == reply("broken", **asked) and shared["value"]["blocks"]
