"""Nothing that a visitor made is lost. Most of this needs no engine, so it does not wait for one."""

import json
import re
import shutil
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pytest
from playwright.sync_api import expect

from benchmarks.site import link, seat

FIVE = "name,base\n" + "".join(f"ship {number},sloop\n" for number in "ABCDE")
SCRIPTS = {"a": seat("sloop", "raker"), "b": seat("frigate", "raker"), "battles": "200"}
LATER_KEYS = ("table", "forms", "including", "min_ships", "skill")
LATER_KEYS += ("legs", "night_win", "after", "left")
STORED = json.loads((Path(__file__).parent / "stored-format-1.json").read_text())


@pytest.fixture
def without_engine(browser):
    context = browser.new_context()
    context.add_init_script("window.Worker = class { postMessage() {} }")  # so it never comes
    return context


def paste_box(visitor):
    visitor.button("Your ships").click()
    return visitor.field("Paste ships from a spreadsheet")


def setups(visitor):
    return visitor.field("Setup").locator("option")


def choose(visitor, name):
    option = setups(visitor).filter(has_text=re.compile(f"^{name}: "))
    visitor.field("Setup").select_option(option.get_attribute("value"))


def backup(visitor):
    if not visitor.button("Download a backup").count():
        visitor.button("Manage").click()
    return json.loads(visitor.download("Download a backup").read_text())


def workbook(name, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)


def test_a_dropped_file_adds_to_the_setup_and_a_bad_one_changes_nothing(visit):
    visitor = visit(link(**SCRIPTS))
    paste_box(visitor).fill(FIVE)
    rows = visitor.roster()
    workbook("two.xlsx", ["Name", "Base"], ["F", "ship A"], ["G", "galleon"])
    visitor.drop("two.xlsx")
    expect(rows).to_have_count(7)

    Path("notes.txt").write_text("Bring snacks.\nAsk Anna about the map.")
    workbook("two.xlsx", ["Name", "Base", "Shot"], ["F", "sloop", 1])
    for name, reason in (("notes.txt", "no row is a header"), ("two.xlsx", "Did you mean 'shoot'")):
        visitor.drop(name)
        expect(visitor.page.get_by_role("alert")).to_contain_text(reason)
        expect(rows).to_have_count(7)
    visitor.can_be_read()

    workbook("two.xlsx", ["Name", "Base"], ["F", "sloop"])
    visitor.drop("two.xlsx")
    expect(rows).to_have_count(6)
    expect(visitor.page.get_by_role("alert")).to_have_count(0)

    visitor.button("House rules").click()
    visitor.unfold("Write your own in TOML")
    visitor.field("Your rules, in TOML").fill("rake_bonus = 1")
    visitor.button("Undo this").click()
    expect(visitor.field("Your rules, in TOML")).to_have_value("rake_bonus = 1")
    Path("more.toml").write_text("max_invokes = 1")
    visitor.drop("more.toml")
    (variant,) = visitor.result()["variants"]
    assert [variant["result"]["rules"][key] for key in ("rake_bonus", "max_invokes")] == [1, 1]
    shutil.copy(visitor.download("Setup as files"), "setup.zip")
    visitor.button("Your ships").click()
    expect(rows).to_have_count(7)

    visitor.button("Start afresh").click()
    visitor.field("Paste ships from a spreadsheet").fill("name,base\nother,sloop")
    with zipfile.ZipFile("setup.zip") as ours, zipfile.ZipFile("old.zip", "w") as old:
        for name in ("command.txt", "ships.csv"):  # as the first release wrote it
            old.writestr(name, ours.read(name))
    for name, told, ships in (("setup.zip", "setup.json", 7), ("old.zip", "ships.csv", 5)):
        visitor.page.locator("[type=file]").set_input_files(name)
        expect(visitor.messages).to_contain_text(told)
        visitor.button("Your ships").click()
        expect(rows).to_have_count(ships)
    choose(visitor, "My setup")
    expect(rows).to_have_count(1)


def test_links_and_fresh_starts_leave_my_setup_as_it_was(visit, without_engine):
    visitor = visit(context=without_engine)
    paste_box(visitor).fill(FIVE)
    for _ in range(2):
        visitor.follow(link(scene="fight"))
        visitor.button("OK").click()
    for _ in range(2):
        visitor.button("Start afresh").click()
    expect(paste_box(visitor)).to_have_value("")
    visitor.page.reload()
    choose(visitor, "My setup")
    expect(paste_box(visitor)).to_have_value(FIVE)
    expect(setups(visitor)).to_have_count(3)


def test_undo_and_redo_outlast_a_reload(visit, without_engine):
    visitor = visit(context=without_engine)
    visitor.scene("hunt").check()
    (box := paste_box(visitor)).press_sequentially("name,base")
    visitor.page.reload()  # at once
    expect(box).to_have_value("name,base")
    visitor.button("Undo").click()
    expect(box).to_have_value("")
    visitor.button("Battle").click()
    visitor.page.keyboard.press("Control+z")
    expect(visitor.scene("plain rules")).to_be_checked()
    expect(visitor.button("Undo")).to_have_attribute("aria-disabled", "true")
    visitor.page.reload()
    for _ in range(2):
        visitor.button("Redo").click()
    expect(visitor.scene("hunt")).to_be_checked()
    expect(paste_box(visitor)).to_have_value("name,base")


@pytest.mark.parametrize("hears", [True, False], ids=["in touch", "asleep"])
def test_two_tabs_both_keep_their_work(visit, without_engine, hears):
    if not hears:
        without_engine.add_init_script("BroadcastChannel.prototype.postMessage = () => {}")
    first = visit(context=without_engine)
    paste_box(first).fill(FIVE)
    second = visit(context=without_engine)
    expect(paste_box(second)).to_have_value(FIVE)
    paste_box(second).fill("name,base\ntheirs,sloop")
    if hears:  # before the reload, which could cut off the news
        expect(first.messages).to_contain_text("Another tab changed")
    second.page.reload()
    expect(paste_box(second)).to_have_value("name,base\ntheirs,sloop")
    second.page.close()
    first.button("Battle").click()
    first.scene("hunt").check()
    first.page.reload()
    kept = {(each["setup"]["ships"], each["setup"]["scene"]) for each in backup(first)["setups"]}
    assert kept == {(FIVE, "hunt"), ("name,base\ntheirs,sloop", "")}


def test_a_full_store_warns_and_keeps_the_old_copy(visit, without_engine, address):
    visitor = visit(context=without_engine)
    devtools = without_engine.new_cdp_session(visitor.page)
    origin = address.partition("/games")[0]
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 200_000})
    paste_box(visitor).fill(FIVE)
    large = visitor.page.evaluate("Array.from({ length: 30000 }, Math.random).join()")
    paste_box(visitor).fill(large)
    expect(visitor.page.get_by_role("alert")).to_contain_text("could not be saved")
    assert [each["setup"]["ships"] for each in backup(visitor)["setups"]] == [large]
    visitor.page.close()
    expect(paste_box(visit(context=without_engine))).to_have_value(FIVE)


def test_with_no_storage_at_all_it_says_so_and_goes_on(visit, without_engine):
    without_engine.add_init_script("IDBFactory.prototype.open = () => { throw new Error('no') }")
    visitor = visit(context=without_engine)
    paste_box(visitor).fill(FIVE)
    expect(visitor.page.get_by_role("alert")).to_contain_text("could not be saved")
    assert [each["setup"]["ships"] for each in backup(visitor)["setups"]] == [FIVE]


def test_naming_deleting_and_a_backup(visit, without_engine):
    without_engine.add_init_script("navigator.storage.persist = async () => window.asked = true")
    visitor = visit(link(system="tempo"), context=without_engine)
    visitor.field("Rule system").select_option("fate")
    paste_box(visitor).fill(FIVE)
    assert visitor.page.evaluate("window.asked")
    visitor.button("Manage").click()
    visitor.field("The name of this setup").fill("Tuesday")
    visitor.can_be_read()
    Path("backup.json").write_text(json.dumps(before := backup(visitor)))
    visitor.button("Delete this setup").click()
    visitor.button("Undo this").click()
    expect(paste_box(visitor)).to_have_value(FIVE)
    for _ in range(2):
        visitor.button("Delete this setup").click()
    visitor.page.reload()
    expect(setups(visitor)).to_have_text(["A new setup"])

    Path("cut.json").write_text(json.dumps(before)[:-30])
    for name, told in (
        ("cut.json", "cut short"),
        ("backup.json", "2 setups were added"),
        ("backup.json", "2 were here already"),
    ):
        visitor.drop(name)
        expect(visitor.messages).to_contain_text(told)
    assert backup(visitor) == before


def test_a_backup_of_format_1_opens_whole(visit, without_engine):
    """The file is never edited."""
    shutil.copy(Path(__file__).parent / "backup-format-1.json", "backup.json")
    visitor = visit(context=without_engine)
    visitor.drop("backup.json")
    before = json.loads(Path("backup.json").read_text())["setups"]
    for old, new in zip(before, backup(visitor)["setups"], strict=True):
        assert (new["name"], new["setup"] | old["setup"]) == (old["name"], new["setup"])
        assert [each["brief"] for each in new["built"]] == [each["brief"] for each in old["built"]]


def test_what_the_first_release_stored_opens_whole(visit, without_engine, address):
    """The file is never edited. It is what that release's page left in the browser."""
    key = f"weathergage 1 {urlsplit(address).path}"
    (page := without_engine.new_page()).goto(address + "notices.txt")
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(STORED)])
    visitor = visit(context=without_engine)
    expect(visitor.field("Rule system")).to_have_value(STORED["work"]["system"])
    visitor.page.reload()
    visitor.field("Rule system").select_option("fate")
    expect(visitor.page.locator("summary").get_by_text("ships.xlsx")).to_be_visible()
    found = [each["setup"] for each in backup(visitor)["setups"]]
    olds = [each for part in ("work", "before") for each in STORED[part]["setups"].values()]
    assert len(found) == len({json.dumps(each) for each in olds}) > 2
    for old in olds:
        assert old in map(as_first_released, found)


def as_first_released(setup):
    places = {
        f"{key}.{sum(int(each['count']) for each in setup[key]['fleet'][:at]) + int(own[0])}{own[1:]}": value
        for key in "ab"
        for at, group in enumerate(setup[key]["fleet"])
        for own, value in group.get("own", {}).items()
    }
    seats = {
        key: setup[key]
        | {"fleet": [{k: v for k, v in each.items() if k != "own"} for each in setup[key]["fleet"]]}
        for key in "ab"
    }
    book = "".join(each["text"] for each in setup["files"])
    assert not any(map(setup.get, LATER_KEYS))
    kept = {key: each for key, each in setup.items() if key not in ("files", *LATER_KEYS)}
    return kept | seats | {"set": setup["set"] | places, "workbook": book}


def test_a_cell_of_the_roster_leaves_my_fleet_and_back_returns_to_the_map(visit):
    mine = {"a": seat("sloop", "raker", 3), "set": {"a.shoot": "6", "max_rounds": "4"}}
    visitor = visit(link(**SCRIPTS | mine, play="brawler", cell_battles="200"))
    visitor.button("Roster").click()
    cells = visitor.result()["cells"]
    assert {each["ships"]["a"][0]["shoot"] for each in cells if "sloop" in each["a"]} == {2}
    visitor.page.get_by_role("button", name="sloop against frigate").click()
    (cell,) = (c for c in cells if (c["a"], c["b"]) == ("sloop:brawler", "frigate:brawler"))
    assert visitor.result()["counts"] == cell["counts"]
    visitor.page.go_back()
    expect(visitor.page.locator(".cells rect")).to_have_count(len(cells))
    visitor.page.go_forward()
    visitor.scene("fight").check()
    expect(visitor.messages).to_contain_text("now a setup of its own")
    choose(visitor, "From a link")
    battle = visitor.result()
    assert (battle["a"], battle["ships"]["a"][2]["shoot"]) == ("3xsloop:raker", 6)
