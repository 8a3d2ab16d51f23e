"""Finding what is broken in a roster, mending it, and printing it."""

from pathlib import Path

from playwright.sync_api import expect

import weathergage as wg
from benchmarks.site import link, seat
from web.tests.visitor import typed

SHIPS = "name,base,shoot,cost,notes\nGull,sloop,3,1,<b>quick</b>\nTern,sloop,,2,\nOx,sloop,1,2,\n"
BRIEF = {"max_rounds": "8", "max_invokes": "1"}
# Counts the parcels that one worker has sent to another.
COUNTING = """const post = Worker.prototype.postMessage;
window.parcels = 0;
Worker.prototype.postMessage = function (order) {
    if (order.parcel && order.done) window.parcels++;
    post.call(this, order);
};"""


def test_a_roster_from_its_flaws_to_its_book(visit, browser):
    context = browser.new_context(viewport={"width": 390, "height": 800})
    context.add_init_script(COUNTING)
    visitor = visit(link(ships=SHIPS, set=BRIEF, cell_battles="300"), context=context)
    panel = visitor.page.get_by_role("region", name="Balance")
    visitor.button("Roster").click()
    expect(panel).to_contain_text("The Gull (cost 1) beats the Ox (cost 2)", timeout=200_000)
    before = visitor.page.evaluate("parcels")

    visitor.button("Make it fair").click()
    expect(panel).to_contain_text("so far: ")
    expect(visitor.button("Apply this change")).to_be_visible(timeout=300_000)
    assert visitor.page.evaluate("parcels") > before
    visitor.can_be_read()
    Path("ships.csv").write_text(SHIPS)
    best = typed(panel.locator("code").text_content())["proposals"][0]

    visitor.button("Apply this change").click()
    expect(visitor.scene("fight")).to_be_checked()
    expect(panel).to_contain_text("No class is dominant or hopeless", timeout=200_000)
    visitor.button("Your ships").click()
    visitor.download("A page to print").rename("book.html")
    book = wg.ships(ships="book.html").to_dict()
    assert (book["ships"][:3], book["ship_notes"]) == (
        best["mended"]["ships"],
        {"Gull": "<b>quick</b>"},
    )


def test_a_pair_is_made_fair_and_undo_takes_that_back(visit):
    sides = {"a": seat("sloop", "raker"), "b": seat("galleon", "brawler")}
    visitor = visit(link(**sides, battles="5000", scene="fight", set=BRIEF))
    before = visitor.result()["score"]["value"]
    visitor.button("Make it fair").click()
    visitor.button("Apply this change").click(timeout=300_000)
    assert abs(visitor.result()["score"]["value"] - 0.5) < 0.08 < abs(before - 0.5)
    visitor.messages.get_by_role("button", name="Undo").click()
    assert visitor.result()["score"]["value"] == before
    expect(visitor.button("Apply this change")).to_be_visible()


def test_a_search_goes_on_behind_other_views_and_can_be_stopped(visit):
    visitor = visit(link(scene="fight"))
    visitor.answered()
    panel = visitor.page.get_by_role("region", name="Balance")
    visitor.button("Make it fair").click()
    expect(panel).to_contain_text("so far: ", timeout=200_000)
    visitor.button("Your ships").click()
    visitor.button("Stop it").click()
    visitor.button("Battle").click()
    expect(panel).to_contain_text("The search was interrupted, so this is the best so far.")
