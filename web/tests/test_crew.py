"""The crew list, and ships that come with characters."""

import json
import shutil
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.site import link, seat
from tests.helpers import ROOT
from web.tests.visitor import typed

SCRIPTS = {"a": seat("sloop", "raker"), "b": seat("galleon", "brawler"), "battles": "2000"}
GULL = """
[gull]
base = "sloop"
consequences = [2, 2, 4, 6]
characters = [{ name = "Cook", craft = 2 }, { name = "<b>Mate</b>", shoot = 3 }]
"""


def aboard(result, side="a"):
    return [[c["name"] for c in ship.get("characters", ())] for ship in result["ships"][side]]


def names(crew):
    return [each.input_value() for each in crew.get_by_label("name", exact=True).all()]


def test_a_crew_is_made_by_keyboard_and_kept_and_plays_as_on_the_command_line(visit):
    visitor = visit(link(**SCRIPTS))
    crew, keys = visitor.crew("a"), visitor.page.keyboard
    visitor.unfold("Crew list", crew)
    for name, pilot in (("Zoë", "1"), ("Helm", "4"), ("helm", "")):
        crew.get_by_role("button", name="Add a character").press("Enter")
        expect(crew.get_by_label("name", exact=True).last).to_be_focused()
        keys.type(name)
        for _ in range(4):
            keys.press("Tab")
        keys.type(pilot)
    assert "'helm' is used already" in visitor.answered("mistaken")
    expect(crew.get_by_label("name", exact=True).last).to_have_attribute("aria-invalid", "true")
    visitor.can_be_read()
    visitor.page.reload()
    crew.get_by_label("name", exact=True).last.fill("Cook")
    visitor.ship("Cook").get_by_label("Move up").press("Enter")
    expect(visitor.ship("Cook").get_by_label("Move up")).to_be_focused()
    keys.press("Enter")
    visitor.button("Remove Zoë").click()
    assert aboard(visitor.result()) == [["Cook", "Helm"]]
    visitor.button("Undo").click()
    result = visitor.result()
    assert aboard(result) == [["Cook", "Zoë", "Helm"]]
    assert [each["pilot"] for each in result["ships"]["a"][0]["characters"]] == [0, 1, 4]
    assert typed(*visitor.commands()) == result

    visitor.follow(visitor.copied_link())
    visitor.button("Swap sides").click()
    assert aboard(visitor.result(), "b") == aboard(result)


def test_a_files_characters_and_slots_outlast_edits_to_the_table_and_to_one_ship(visit):
    visitor = visit(link("ships", **SCRIPTS | {"a": seat("gull", "raker", 2), "ships": GULL}))
    expect(visitor.ship("gull")).to_contain_text("Aboard: Cook, <b>Mate</b>")
    visitor.ship("gull").get_by_label("shoot").fill("1")
    visitor.button("Battle").click()
    crew = visitor.crew("a")
    expect(visitor.ship("Cook").get_by_label("craft")).to_have_value("2")
    crew.get_by_label("Aboard").select_option("1")
    visitor.button("Remove Cook").click()
    visitor.unfold("Stats and wounds", visitor.side("a"))
    visitor.box("a", "filled consequences", 4).check()
    result = visitor.result()
    assert aboard(result) == [["Cook", "<b>Mate</b>"], ["<b>Mate</b>"]]
    ship = result["ships"]["a"][1]
    assert (ship["shoot"], ship["consequences"], ship["filled_consequences"]) == (
        1,
        [2, 2, 4, 6],
        [4],
    )
    assert typed(*visitor.commands())["counts"] == result["counts"]
    visitor.button("Back to the ship's own").click()
    assert names(crew) == ["Cook", "<b>Mate</b>"]


def test_a_sheet_is_a_character_on_the_list_and_a_ship_elsewhere(visit):
    fari, foundry = "grey-heron.fari.json", "old-ox.foundry.json"
    for name in (fari, foundry):
        shutil.copy(ROOT / "tests/data/sheets" / name, name)
    Path("wizard.json").write_text(json.dumps({"name": "Wizard", "level": 3}))
    visitor = visit(link(**SCRIPTS))
    crew = visitor.crew("a")
    visitor.drop(fari, "wizard.json", on=crew)
    expect(crew.get_by_role("alert")).to_contain_text("Fari")
    expect(crew.get_by_role("status")).to_contain_text("stunt")
    with visitor.page.expect_file_chooser() as picking:
        crew.get_by_role("button", name="Pick a sheet").click()
    picking.value.set_files([foundry, fari])
    expect(crew).to_contain_text("was aboard already")
    assert aboard(visitor.result()) == [["Grey Heron", "Old Ox"]]
    visitor.can_be_read()
    visitor.drop(foundry)
    expect(visitor.ship("Old Ox").get_by_label("consequences")).to_have_value("[2, 2, 4, 6]")


def test_a_stunt_follows_its_character_and_does_not_stop_the_roster(visit):
    party = [{"name": "Captain"}, {"name": "Bo", "craft": "2"}]
    a = {"fleet": [{"ship": "sloop", "crews": {"1": party}}], "strategy": "raker"}
    visitor = visit(link("rules", **SCRIPTS | {"a": a, "play": "raker", "cell_battles": "50"}))
    visitor.button("Add a stunt").click()
    visitor.field("Whose stunt").select_option("Bo")
    visitor.field("To").select_option("support")
    visitor.unfold("Switches")
    visitor.field("rerolls").select_option("yes")
    visitor.ship("Bo").get_by_label("name").press("End")
    for key in ("Backspace", "Backspace", "A", "l"):
        visitor.page.keyboard.press(key)
    variant = visitor.result()["variants"][0]["result"]
    assert (variant["modifiers"][0]["character"], variant["rules"]["rerolls"]) == ("Al", True)
    visitor.button("Roster").click()
    assert visitor.result()["kind"] == "matrix"


def test_solved_supports_and_rerolls_are_those_of_the_command_line(visit):
    ships = """
    [gull]
    base = "sloop"
    characters = [{ name = "A" }, { name = "B", shoot = 1, pilot = 2 }, { name = "C", shoot = 2 }]
    """
    changes = {"rerolls": "true", "max_rounds": "3", "a.fate_points": "1", "b.pilot": "4"}
    setup = {"a": seat("gull"), "b": seat("sloop"), "scene": "fight", "battles": "2000"}
    visitor = visit(link(**setup, ships=ships, set=changes))
    result = visitor.result()
    assert result["metrics"]["a"]["invokes"]["rerolls"]["total"] > 0
    assert result["metrics"]["a"]["character_3"]["took_help"]["total"] > 0
    assert typed(*visitor.commands())["counts"] == result["counts"]


def test_tempo_has_fleets_scenes_and_heroes(visit):
    sides = {"a": seat("frigate", "boarder"), "b": seat("sloop", "boarder", 2)}
    visitor = visit(link(system="tempo", battles="1000", **sides))
    crew = visitor.crew("a")
    visitor.unfold("Crew list", crew)
    expect(crew.get_by_role("button", name="Pick a sheet")).to_have_count(0)
    crew.get_by_role("button", name="Add a character").click()
    crew.get_by_label("name", exact=True).fill("Kael")
    visitor.ship("Kael").get_by_label("attack").fill("12")
    visitor.ship("Kael").get_by_label("captain").select_option("true")
    visitor.scene("escape").check()
    result = visitor.result()
    (kael,) = result["ships"]["a"][0]["characters"]
    assert (kael["attack"], kael["captain"], len(result["ships"]["b"])) == (12, True, 2)
    assert typed(*visitor.commands()) == result
    visitor.can_be_read()
