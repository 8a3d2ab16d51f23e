"""Each thing that a visitor comes to do, by the page's own controls."""

import csv
import re
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

import weathergage as wg
from benchmarks.site import link, seat
from web.tests.visitor import typed

PHONE = {"width": 390, "height": 700}
FEW = {"battles": "2000"}
SHEET = "Name\tBase\tShoot\tNotes\nBlack Gull\tsloop\tGreat (+4)\tours\nhulk\tgalleon\t1\t\n"


def test_it_opens_on_an_answer_before_the_engine_has_come(browser, address):
    context = browser.new_context()
    context.route("**/engine-*/**", lambda route: route.abort())
    (page := context.new_page()).goto(address)
    verdict = repr(wg.battle("sloop", "galleon")).partition("\n\n")[0]
    expect(page.locator("#summary")).to_contain_text(verdict)
    expect(page.locator("#summary figure svg")).to_be_visible()
    context.close()


def test_picking_and_editing_two_sides(visit):
    visitor = visit()
    visitor.can_be_read()
    visitor.unfold("Dice")
    visitor.field("Battles").fill("2,000")
    a, b = visitor.side("a"), visitor.side("b")
    a.get_by_label("How many").fill("2")
    a.get_by_role("button", name="Add a ship").click()
    a.get_by_label("Ship", exact=True).nth(1).select_option("frigate")
    a.get_by_label("Strategy").select_option("raker")
    visitor.unfold("Stats and wounds", a)
    a.get_by_label("fate points").fill("2")
    a.get_by_label("Change").select_option("3")
    for number in (3, 2, 1):
        visitor.box("a", "marked boxes", number).check()
    visitor.box("a", "marked boxes", 2).uncheck()
    b.get_by_label("Strategy").select_option("brawler")
    visitor.scene("skirmish").check()
    changes = "a.fate_points=2,a.3.marked_boxes=1+3"
    ours = wg.battle(
        "2xsloop+frigate:raker", "galleon:brawler", scene="skirmish", set=changes, battles=2000
    )
    assert visitor.result()["counts"] == ours.to_dict()["counts"]
    for title in ("Broadside risk", "Where the invokes go"):
        expect(visitor.page.get_by_role("img", name=title)).to_be_visible()
    visitor.can_be_read()

    visitor.field("Rule system").select_option("tempo")
    for each in (a, b):
        each.get_by_label("Strategy").select_option("captain")
    assert visitor.result()["system"] == "tempo"
    expect(visitor.page.get_by_role("img", name="Where the tempo goes")).to_be_visible()
    expect(visitor.button("Add a ship")).to_have_count(2)
    visitor.field("Rule system").select_option("fate")
    expect(a.get_by_label("How many").first).to_have_value("2")


def test_pasting_ships_and_dropping_a_file(visit):
    visitor = visit()
    visitor.button("Your ships").click()
    visitor.field("Paste ships from a spreadsheet").fill(SHEET)
    roster = visitor.page.get_by_role("region", name="The roster")
    expect(visitor.ship("Black Gull").get_by_label("shoot")).to_have_value("4")
    visitor.can_be_read()

    book = openpyxl.Workbook()
    for row in (["Name", "Base", "Boxes"], ["Caña", "frigate", 5]):
        book.active.append(row)
    book.save("fleet.xlsx")
    visitor.drop("fleet.xlsx")
    expect(roster).to_contain_text("Caña")
    expect(roster).to_contain_text("Black Gull")

    Path("fleet.md").write_text("| name | base |\n|---|---|\n| ketch | sloop |\n")
    visitor.page.locator("[type=file]").set_input_files("fleet.md")
    expect(roster).to_contain_text("ketch")
    visitor.button("Battle").click()
    visitor.side("a").get_by_label("Ship", exact=True).select_option("ketch")
    assert visitor.result()["counts"] == typed(*visitor.commands())["counts"]


def test_switching_on_house_rules_and_writing_one(visit):
    visitor = visit(link("rules", a=seat("sloop", "raker"), b=seat("frigate", "brawler"), **FEW))
    assert "Switch on a rule" in visitor.answered()
    visitor.page.get_by_role("checkbox", name="morale").check()
    visitor.unfold("Write your own in TOML")
    own = {"modifier": [{"name": "Raking fire", "ship": "a", "to": "rake", "add": 2}]}
    visitor.field("Your rules, in TOML").fill(
        '[[modifier]]\nname = "Raking fire"\nship = "a"\nto = "rake"\nadd = 2'
    )
    visitor.unfold("Switches")
    visitor.field("stress").select_option("condensed")
    (variant,) = visitor.result()["variants"]
    ours = wg.battle(
        "sloop:raker",
        "frigate:brawler",
        rules=["morale", own],
        set="stress=condensed",
        battles=2000,
    )
    assert variant["result"]["counts"] == ours.to_dict()["counts"]
    assert (variant["verdict"], "helps the sloop" in visitor.answered()) == ("helps a", True)
    visitor.can_be_read()
    visitor.page.get_by_role("checkbox", name="boarding").check()
    expect(visitor.summary).to_contain_text("board was not tried")


def test_the_roster_as_a_heat_map_by_keyboard(visit):
    visitor = visit(link(ships=SHEET, set={"max_rounds": "8"}, **FEW))
    visitor.button("Roster").press("Enter")
    cells = {(each["a"], each["b"]): each for each in visitor.result()["cells"]}
    assert len(cells) == visitor.page.locator(".cells rect").count() == 4
    visitor.can_be_read()
    visitor.field("Battles for each pair").focus()
    while not visitor.page.locator(".cells rect:focus").count():
        visitor.page.keyboard.press("Tab")
    visitor.page.keyboard.press("ArrowRight")
    label = visitor.page.locator(".cells rect:focus").get_attribute("aria-label")
    a, b, score = re.match(r"(.*) against (.*): (\d+%)", label).groups()
    visitor.page.keyboard.press("Enter")
    battle = visitor.result()
    assert a != b
    assert battle["counts"] == cells[f"{a}:expert", f"{b}:expert"]["counts"]
    assert f"{battle['score']['value']:.0%}" == score
    visitor.button("Roster").click()
    visitor.page.get_by_role("button", name=f"{b} against {a}").click()
    assert visitor.result()["a"] == f"{b}:expert"


def test_stepping_through_one_battle_on_a_phone(visit):
    visitor = visit(link(a=seat("sloop", "brawler")), viewport=PHONE)
    visitor.button("Roll by roll").click()
    visitor.button("Another battle").click()
    visitor.answered()
    events = wg.replay("sloop:brawler", "galleon", 1).to_dict()["events"]
    turns = [
        [re.sub(r" \([ab]\)", "", line) for line in (each["text"], *each["details"])]
        for each in events
    ]
    shown = visitor.page.get_by_role("log").locator("p")
    for name, count in (("Next turn", 2), ("Next turn", 3), ("Back", 2), ("Next round", 3)):
        visitor.button(name).click()
        expect(shown).to_have_text([line for turn in turns[:count] for line in turn])
    visitor.button("To the end").click()
    expect(shown.last).to_have_text(re.compile("^Result: "))
    expect(shown.last).to_be_in_viewport(ratio=1)
    stress = visitor.page.get_by_role("img", name="stress")
    last = {
        events[-1][name]: events[-1][key]
        for name, key in (("ship", "actor"), ("target", "defender"))
    }
    expect(stress.last).to_have_accessible_name(
        f"stress: {len(last['galleon (b)']['marked_boxes'])} of 4 marked"
    )
    expect(stress.first).to_be_in_viewport()
    visitor.can_be_read()


def test_on_a_phone_the_answer_stays_in_sight_of_a_wound_and_of_a_swap(visit):
    visitor = visit(
        link(a=seat("sloop", "raker"), b=seat("frigate", "brawler"), **FEW), viewport=PHONE
    )
    visitor.button("OK").click()
    visitor.answered()
    expect(visitor.summary.locator(".lead")).to_be_in_viewport()
    visitor.button("sloop v frigate: stats").click()
    expect(visitor.side("a").get_by_label("shoot", exact=True)).to_be_in_viewport()
    expect(visitor.side("a").get_by_label("fate points")).to_have_attribute("inputmode", "numeric")
    visitor.box("b", "marked boxes", 3).check()
    visitor.answered()
    brief = visitor.page.get_by_role("complementary", name="The answer, in brief")
    expect(brief).to_have_text(visitor.summary.locator(".lead").inner_text())
    expect(brief).to_be_in_viewport()
    visitor.button("Swap sides").click()
    ours = wg.battle("frigate:brawler", "sloop:raker", set="a.marked_boxes=3", battles=2000)
    assert visitor.result()["counts"] == ours.to_dict()["counts"]


def test_editing_ships_in_the_table(visit):
    visitor = visit(link(a=seat("sloop", "raker"), b=seat("frigate", "brawler"), **FEW))
    visitor.button("Your ships").click()
    (shoot := visitor.ship("frigate").get_by_label("shoot")).fill("lots")
    expect(shoot).to_have_accessible_description(re.compile("frigate: shoot cannot be 'lots'"))
    shoot.fill("1")
    visitor.button("Add a ship").click()
    visitor.ship("new ship 1").get_by_label("name").fill("")
    visitor.page.keyboard.type("Old Ox")
    visitor.ship("Old Ox").get_by_label("pilot").fill("5")
    expect(visitor.roster()).to_have_count(5)
    visitor.can_be_read()
    visitor.button("Battle").click()
    visitor.side("a").get_by_label("Ship", exact=True).select_option("Old Ox")
    result = visitor.result()
    assert (result["ships"]["a"][0]["pilot"], result["ships"]["b"][0]["shoot"]) == (5, 1)
    assert result["counts"] == typed(*visitor.commands())["counts"]


def test_making_rules_with_the_forms(visit):
    visitor = visit(link("rules", a=seat("sloop", "raker"), b=seat("frigate", "brawler"), **FEW))
    visitor.button("Add a stunt").click()
    visitor.field("To").select_option("rake")
    visitor.button("Add a trigger").click()
    trigger = visitor.page.get_by_role("group", name="Your trigger")
    trigger.get_by_label("Name").fill("")
    assert "your trigger: its name cannot be ''" in visitor.answered("mistaken")
    trigger.get_by_label("Name").fill("Smoke")
    trigger.get_by_label("When").select_option("success")
    trigger.get_by_label("What", exact=True).select_option("shoot")
    expect(trigger).to_contain_text("Smoke: -1 to shoot")
    by_hand = {
        "tracks": {"smoke": {"max": 1}},
        "trigger": [
            {"on": ["rake", "broadside"], "when": "margin > 0", "then": [{"enemy": {"smoke": 1}}]}
        ],
        "modifier": [
            {"ship": "a", "to": "rake", "add": 1},
            {"when": "smoke", "to": "shoot", "add": -1},
        ],
    }
    ours = wg.battle("sloop:raker", "frigate:brawler", rules=by_hand, battles=2000).to_dict()
    for found in (
        visitor.result(),
        typed(*visitor.commands()),
        visit(visitor.copied_link()).result(),
    ):
        assert found["variants"][0]["result"]["counts"] == ours["counts"]
    visitor.button("Add a new action").click()
    expect(visitor.summary).to_contain_text("My action 3 was not tried")
    visitor.can_be_read()


def test_building_an_encounter_and_printing_it(visit):
    visitor = visit(
        link(set={"a.fate_points": "3", "max_rounds": "5"}, b=seat("frigate"), settled=True)
    )
    visitor.button("Encounter").click()
    visitor.field("Chance, in %").fill("60")
    visitor.answered("idle")
    visitor.button("Build the encounter").click()
    visitor.button("Battle").click()
    visitor.side("b").get_by_label("Strategy").select_option("raker")  # which it does not use
    expect(visitor.page.get_by_text("Still building the encounter")).to_be_visible()
    visitor.button("Encounter").click()
    visitor.button("Print this page").wait_for(timeout=600_000)
    result, ours = visitor.result(), typed(*visitor.commands())
    assert [(each["b"], each["result"]["counts"]) for each in result["encounters"]] == [
        (each["b"], each["result"]["counts"]) for each in ours["encounters"]
    ]
    sheet = visitor.page.locator(".handout .sheet")
    expect(sheet).to_contain_text(result["encounters"][0]["advice"][0])
    visitor.page.evaluate("window.print = () => { window.printed = true }; window.printed = false")
    visitor.button("Print this page").click()
    assert visitor.page.evaluate("window.printed")
    assert len(re.findall(rb"/Type ?/Page\b", visitor.page.pdf())) == 1
    visitor.can_be_read()

    printed = sheet.text_content()
    visitor.page.reload()
    assert visitor.result() == result
    for each in (visitor, visit(visitor.copied_link())):
        expect(each.page.locator(".handout .sheet")).to_have_text(printed)


def test_a_link_and_downloads(visit):
    setup = {"ships": SHEET, "a": seat("Black Gull", "raker"), "rules": "rake_bonus = 2", **FEW}
    visitor = visit(link(**setup), permissions=["clipboard-read", "clipboard-write"])
    visitor.unfold("Stats and wounds", visitor.side("b"))
    visitor.box("b", "filled consequences", 2).check()
    result = visitor.result()
    with visitor.download("Result as CSV").open(encoding="utf-8-sig") as file:
        (score,) = (row for row in csv.DictReader(file) if row["metric"] == "score")
    assert float(score["value"]) == result["score"]["value"]
    assert typed(*visitor.commands())["counts"] == result["counts"]
    visitor.button("Copy link").click()
    visitor.page.get_by_text("Copied.").wait_for()
    copied = visitor.page.evaluate("navigator.clipboard.readText()")
    assert visit("#" + copied.partition("#")[2] + ").").result() == result
