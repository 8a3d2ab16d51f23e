"""The page counts what the command line counts."""

from playwright.sync_api import expect

import weathergage as wg
from benchmarks.site import link, seat
from web.tests.visitor import typed

CASES = {
    "sloop:raker frigate:brawler -n 300000 --seed 9007199254740993": {
        "a": seat("sloop", "raker"),
        "b": seat("frigate", "brawler"),
        "battles": "300000",
        "seed": "9007199254740993",
    },
    "4xsloop:wolf_pack 2xgalleon:captain -n 3000": {
        "a": seat("sloop", "wolf_pack", 4),
        "b": seat("galleon", "captain", 2),
    },
    "sloop:boarder galleon:captain --system tempo -n 3000": {
        "system": "tempo",
        "a": seat("sloop", "boarder"),
        "b": seat("galleon", "captain"),
    },
    "sloop galleon:brawler --scene escape -n 3000": {
        "b": seat("galleon", "brawler"),
        "scene": "escape",
    },
    "sloop galleon --scene fight --set a.fate_points=3,b.fate_points=3 -n 3000": {
        "scene": "fight",
        "set": {"a.fate_points": "3", "b.fate_points": "3"},
    },
    "sloop frigate:random --rules boarding --set max_rounds=8 -n 3000": {
        "b": seat("frigate", "random"),
        "house": ["boarding"],
        "set": {"max_rounds": "8"},
    },
    "sloop:brawler galleon --rules critical_hits --rules morale --set rake_bonus=1 -n 3000": {
        "a": seat("sloop", "brawler"),
        "house": ["critical_hits", "morale"],
        "set": {"rake_bonus": "1"},
    },
}


def totals(data):
    """Every whole number in it. An interval's last digit may depend on the maths library."""
    if isinstance(data, dict | list):
        parts = data.items() if isinstance(data, dict) else enumerate(data)
        return {key: totals(each) for key, each in parts}
    return None if isinstance(data, float) else data


def test_duels_fleets_tempo_scenes_and_house_rules(visit):
    visitor = visit()
    for words, setup in CASES.items():
        visitor.follow(link(**{"battles": "3000"} | setup))
        result = visitor.result()
        assert totals(result) == totals(typed(f"weathergage battle {words}")), words
        assert typed(*visitor.commands())["counts"] == result["counts"], words


def test_a_run_that_several_workers_share(visit):
    visitor = visit()
    visitor.page.add_init_script(
        'Object.defineProperty(navigator, "hardwareConcurrency", { value: 3 })'
    )
    visitor.page.reload()
    for key in "ab":
        visitor.side(key).get_by_label("Strategy").select_option("captain")
    visitor.unfold("Dice")
    visitor.field("Battles").fill("12,000,000")
    result = visitor.result()
    assert len(visitor.page.workers) == 3
    assert totals(result) == totals(
        typed("weathergage battle sloop galleon --no-expert -n 12000000")
    )


def test_an_expert_that_was_saved_on_a_desktop(visit):
    shared = {"set": {"max_rounds": "4"}, "battles": 2000}
    wg.train("sloop", "galleon", effort="quick", out="mine.json", **shared)
    visitor = visit(link(**shared | {"battles": "2000"}))
    visitor.button("Your ships").click()
    visitor.page.locator("[type=file]").set_input_files("mine.json")
    visitor.page.get_by_text("mine.json was added as a saved expert").wait_for()
    visitor.button("Battle").click()
    visitor.side("a").get_by_label("Strategy").select_option("trained")
    visitor.side("b").get_by_label("Strategy").select_option("captain")
    ours = wg.battle("sloop:mine", "galleon:captain", strategies="mine.json", **shared).to_dict()
    assert totals(visitor.result()["metrics"]) == totals(ours["metrics"])
    assert "trained for other" not in visitor.answered()
    visitor.button("House rules").click()
    visitor.page.get_by_role("checkbox", name="boarding").check()
    visitor.button("Battle").click()
    assert "expert plays in its place" in visitor.answered()


def test_it_says_whom_a_house_rule_helps_as_the_command_line_does(visit):
    visitor = visit(link("rules", b=seat("frigate"), house=["long_guns"], battles="20000"))
    expect(visitor.summary).to_contain_text("Provisional", timeout=60_000)
    assert "helps" not in visitor.summary.inner_text()
    verdict = repr(wg.compare("sloop", "frigate", "long_guns", battles=20_000)).split("\n\n")[0]
    assert "helps the frigate" in verdict
    assert verdict.replace("\n", " ").replace("long guns", "your house rules") in visitor.answered()


def test_it_trains_by_itself_behind_other_views_and_its_files_give_the_same_counts(visit):
    visitor = visit(link(system="tempo", set={"max_rounds": "2"}, battles="2000"))
    expect(visitor.summary).to_contain_text("Training", timeout=60_000)
    visitor.button("Your ships").click()
    behind = visitor.page.get_by_text("Still training")
    expect(behind).to_be_visible()
    visitor.field("Paste ships from a spreadsheet").fill("name,base\nhulk,galleon")
    expect(visitor.ship("hulk")).to_be_visible()
    expect(behind).to_be_visible()
    visitor.button("Battle").click()
    visitor.can_be_read()
    visitor.page.get_by_text("Result as JSON").wait_for(timeout=600_000)
    result = visitor.result()
    assert (result["a"], result["effort"]) == ("sloop:expert", "normal")
    assert len(result["trainings"]) == 2  # two rounds mostly stall, so a fight is trained too
    assert "Provisional" not in visitor.answered()
    assert totals(typed(*visitor.commands())["metrics"]) == totals(result["metrics"])
