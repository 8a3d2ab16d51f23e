"""How the page behaves while it works, across visits, and given bad input."""

import base64
import json
import re
import zlib
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.site import link, seat, wait_for_the_engine

RELEASED = json.loads((Path(__file__).parent / "links-format-1.json").read_text())
HOSTILE = "<img src=x onerror=alert(1)>"


def test_a_long_run_waits_then_sharpens_and_a_change_cancels_it(visit):
    visitor = visit(link(battles="1000000000"))
    assert "1,000,000,000 battles" in visitor.answered("waiting")
    visitor.page.reload()
    visitor.answered("waiting")
    visitor.button("Run it").click()
    status = visitor.page.locator(".status")
    expect(status).to_contain_text(re.compile(r"from [\d,]{3,6} of"))
    expect(status).to_contain_text(re.compile(r"from [\d,]{7,} of"))
    visitor.field("Battles").fill("500")
    assert visitor.result()["battles"] == 500


def test_a_change_ends_work_that_is_under_way(visit):
    """One slice of this would take minutes, and the next answer comes from the same worker."""
    fleets = {"a": seat("galleon", "skirmisher", 30), "b": seat("galleon", "skirmisher", 30)}
    visitor = visit(link(**fleets, set={"max_rounds": "1000"}))
    visitor.answered("waiting")
    visitor.button("Run it").click()
    visitor.page.wait_for_timeout(2000)
    visitor.follow(link(battles="100"))
    expect(visitor.summary).to_have_attribute("data-state", "done", timeout=30_000)


def test_work_survives_a_reload_and_the_page_works_offline(visit):
    visitor = visit()
    visitor.side("b").get_by_label("Ship", exact=True).select_option("frigate")
    visitor.page.get_by_text("It now works offline").wait_for()
    visitor.page.context.route("**/*", lambda route: route.abort())
    visitor.page.context.set_offline(True)
    visitor.page.reload()
    wait_for_the_engine(visitor.page)
    assert visitor.result()["b"] == "frigate:expert"


def test_an_error_stands_beside_its_field_and_what_was_typed_is_kept(visit):
    visitor = visit()
    visitor.unfold("Stats and wounds", visitor.side("a"))
    (field := visitor.side("a").get_by_label("shoot")).fill("lots")
    said = re.compile("side a: shoot cannot be 'lots'. Allowed: a whole number from -10 to 20")
    expect(field).to_have_accessible_description(said)
    assert "stalemate" not in visitor.answered("mistaken")
    visitor.can_be_read()
    visitor.page.reload()
    expect(field).to_have_value("lots")
    expect(field).to_have_accessible_description(said)
    field.fill("Great")
    assert visitor.result()["ships"]["a"][0]["shoot"] == 4

    Path("large.csv").write_text("name,base\n" + "x,sloop\n" * 300_000)
    visitor.button("Your ships").click()
    visitor.page.locator("[type=file]").set_input_files("large.csv")
    expect(visitor.page.get_by_role("alert")).to_contain_text("large.csv: it has 2,400,010 bytes")


def test_a_duel_that_is_too_large_to_solve_says_so(visit):
    rich = {"a.fate_points": "5", "b.fate_points": "5"}
    visitor = visit(link(a=seat("sloop", "optimal"), set=rich))
    assert "too large to solve" in visitor.answered("solver")
    expect(visitor.summary.locator("code")).to_contain_text("weathergage battle sloop:optimal")


def test_text_from_a_link_stays_text(visit):
    name, ships = HOSTILE, f"name\tbase\n{HOSTILE}\tsloop\nb\u00e5t\tfrigate"
    visitor = visit(link(ships=ships, a=seat(name), battles="200", cell_battles="50"))
    for view in ("Battle", "Roster", "Roll by roll"):
        visitor.button(view).click()
        assert name in visitor.answered()
    visitor.follow(link(scene=HOSTILE, house=[HOSTILE], set={HOSTILE: HOSTILE}))
    assert HOSTILE in visitor.answered("mistaken")
    assert visitor.page.locator("img").count() == 0


def test_a_bad_link_is_refused_and_nothing_is_lost(visit):
    visitor = visit(link(b=seat("frigate"), battles="100"))
    vast = base64.urlsafe_b64encode(zlib.compress(bytes(40 << 20), wbits=-15)).decode()
    for address, reason in {
        link()[:-9]: "cut short",
        "#top": "damaged",
        link().replace("#1.", "#2."): "format 2. Allowed: 1",
        link(weather="foul"): "setup.weather",
        link(battles=100): "setup.battles",
        link(system="chess"): '"chess". Allowed: fate, tempo',
        f"#1.{vast}": "16 MB, which is the limit",
    }.items():
        visitor.follow(address)
        expect(visitor.page.locator("#messages")).to_contain_text(reason)
    visitor.follow(link(a=seat("sloop", count=31)))
    assert "from 1 to 30" in visitor.answered("mistaken")
    visitor.page.go_back()
    assert visitor.result()["b"] == "frigate:expert"


def test_links_of_format_1_still_open(visit):
    """The file is never edited. Each link was copied from the page."""
    visitor = visit()
    for each in RELEASED:
        visitor.follow(each["link"])
        assert visitor.result()["counts"] == each["counts"]
