"""The Voyage view: its legs, its odds, its pages, and that none of it is lost."""

import json
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.site import link, seat
from web.tests.visitor import typed

PARTY = {"a": seat("frigate", "captain"), "set": {"a.fate_points": "3"}}
LEGS = [{"name": "<b>Picket</b>", **seat("sloop", "raker")}, seat("frigate", "brawler")]


def leg(visitor, number):
    return visitor.page.get_by_role("group", name=f"Leg {number}")


def worked_out(visitor):
    visitor.button("Work out the night").click()
    return visitor.result()


def passed(result):
    return [(each["name"], each["enemy"], each["passed"]) for each in result["legs"]]


def test_legs_are_added_and_reordered_and_play_as_on_the_command_line(visit):
    visitor = visit(link("voyage", **PARTY, legs=LEGS))
    visitor.button("Add a leg").click()
    last = leg(visitor, 3)
    last.get_by_label("Name").fill("The flagship")
    last.get_by_label("Enemy").select_option("galleon")
    last.get_by_label("Strategy").select_option("raker")
    last.get_by_label("Scene").select_option("escape")
    last.get_by_label("Rest before").select_option("none")
    last.get_by_label("optional").check()
    last.get_by_label("Extra fate points").fill("lots")
    assert "leg 3: fate points cannot be 'lots'" in visitor.answered("mistaken")
    visitor.can_be_read()
    last.get_by_label("Extra fate points").fill("2")
    last.get_by_label("Move up").press("Enter")
    expect(leg(visitor, 2).get_by_label("Move up")).to_be_focused()
    result = worked_out(visitor)
    assert [each["name"] for each in result["legs"]] == ["<b>Picket</b>", "The flagship", ""]
    assert [result["legs"][1][key] for key in ("rest", "gain", "optional")] == ["none", 2, True]
    assert passed(typed(*visitor.commands())) == passed(result)
    expect(visitor.page.locator(".handout")).to_contain_text("Leg 1 (<b>Picket</b>): A sloop")
    expect(visitor.page.locator(".handout")).to_contain_text("If the party arrives battered")
    visitor.unfold("One night, roll by roll")
    visitor.button("Tell one").click()
    expect(visitor.page.get_by_role("log")).to_contain_text("Voyage 0, seed 0")
    visitor.can_be_read()

    visitor.page.emulate_media(media="print")
    expect(visitor.page.locator(".handout")).to_be_visible()
    expect(visitor.page.get_by_role("figure")).to_be_hidden()


def test_a_night_and_its_odds_are_kept_and_are_in_links_and_backups(visit):
    visitor = visit(link("voyage", **PARTY, legs=LEGS))
    worked_out(visitor)
    verdict = visitor.page.locator("#summary .lead").first.inner_text()
    visitor.page.reload()
    assert verdict in visitor.answered()
    visitor.button("Remove leg 1").click()
    expect(visitor.button("Work out the night")).to_be_visible()
    visitor.messages.get_by_role("button", name="Undo").click()
    assert verdict in visitor.answered()

    friend = visit(visitor.copied_link())
    assert verdict in friend.answered()
    expect(friend.page.locator(".handout")).to_contain_text("How to play it")
    visitor.commands()  # which unpacks its backup too
    other = visit()
    other.answered()
    other.drop("setup.json")
    assert verdict in other.answered()
    expect(leg(other, 1).get_by_label("Name")).to_have_value("<b>Picket</b>")


def test_enemies_are_picked_and_kept_and_the_night_goes_on_from_what_happened(visit):
    visitor = visit(link("voyage", **PARTY, legs=[LEGS[0], {}], night_win="50"))
    result = worked_out(visitor)
    assert abs(result["score"]["value"] - 0.5) < 0.05
    visitor.button("Keep these enemies").click()
    assert passed(worked_out(visitor)) == passed(result)

    visitor.unfold("Between scenes")
    visitor.field("Played so far").select_option("1")
    left = visitor.page.get_by_role("group", name="Left on frigate")
    left.get_by_label("fate points").fill("0")
    left.get_by_role("group", name="filled consequences").get_by_label("2").check()
    later = worked_out(visitor)
    assert later["start"] == "a moderate consequence and no fate points"
    assert later["score"]["high"] < result["legs"][1]["chance"]["low"]
    visitor.can_be_read()


def test_the_pages_solver_plans_a_night_as_the_command_lines_does(visit):
    legs = [seat("merchantman", "brawler"), seat("frigate")]
    visitor = visit(
        link("voyage", a=seat("sloop"), set={"a.fate_points": "2", "max_rounds": "3"}, legs=legs)
    )
    result, ours = worked_out(visitor), typed(*visitor.commands())
    assert (passed(result), result["planning"]) == (passed(ours), ours["planning"])
    assert result["planning"]["gain"]["value"] > 0


def test_a_learned_night_in_tempo(visit):
    legs = [seat("sloop", "gunner")] * 2
    setup = {"system": "tempo", "a": seat("frigate"), "set": {"max_rounds": "3"}, "legs": legs}
    result = worked_out(visit(link("voyage", **setup)))
    assert "weights" in result["legs"][0]["matchup"]["passage"]["onward"][1]
    assert result["experts"]


def test_a_scene_that_cannot_be_played_and_a_dropped_voyage_are_told(visit):
    visitor = visit(link("voyage", **PARTY, legs=[LEGS[1], LEGS[1] | {"scene": "convoy"}]))
    assert visitor.answered("refused").startswith("leg 2: the scene 'convoy' needs a merchant")
    Path("night.json").write_text(json.dumps({"party": "sloop", "leg": [{"enemy": "sloop"}]}))
    visitor.drop("night.json")
    expect(visitor.messages).to_contain_text("it is a voyage")


def test_a_tempo_night_has_fleets_and_tells_of_its_heroes_by_name(visit):
    legs = [seat("sloop", "boarder", 2), seat("sloop", "gunner")]
    visitor = visit(link("voyage", system="tempo", a=seat("frigate", "boarder"), legs=legs))
    crew = visitor.crew("a")
    visitor.unfold("Crew list", crew)
    crew.get_by_role("button", name="Add a character").click()
    crew.get_by_label("name", exact=True).fill("Kael")
    result = worked_out(visitor)
    assert passed(typed(*visitor.commands())) == passed(result)
    visitor.unfold("One night, roll by roll")
    visitor.button("Tell one").click()
    for name in ("Kael", "sloop 2"):
        expect(visitor.page.get_by_role("log")).to_contain_text(name)
