"""The page counts what the command line counts."""

import json
from pathlib import Path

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
    "4xsloop:wolf_pack 2xgalleon -n 3000": {
        "a": seat("sloop", "wolf_pack", 4),
        "b": seat("galleon", count=2),
    },
    "sloop:boarder galleon --system tempo -n 3000": {
        "system": "tempo",
        "a": seat("sloop", "boarder"),
    },
    "sloop galleon:brawler --scene escape --effort none -n 3000": {
        "b": seat("galleon", "brawler"),
        "scene": "escape",
    },
    "3xsloop galleon --scene fight --effort none -n 3000": {
        "a": seat("sloop", count=3),
        "scene": "fight",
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
    visitor.unfold("Dice")
    visitor.field("Battles").fill("3,000,000")
    result = visitor.result()
    assert len(visitor.page.workers) == 3
    assert totals(result) == totals(typed("weathergage battle sloop galleon -n 3000000"))


def test_an_expert_that_was_saved_on_a_desktop(visit):
    shared = {"set": {"max_rounds": "4"}, "battles": 2000}
    wg.train("sloop", "galleon", effort="quick", out="mine.json", **shared)
    visitor = visit(link(**shared | {"battles": "2000"}))
    visitor.button("Your ships").click()
    visitor.page.locator("[type=file]").set_input_files("mine.json")
    visitor.page.get_by_text("mine.json was taken as a saved expert").wait_for()
    visitor.button("Battle").click()
    visitor.side("a").get_by_label("Strategy").select_option("trained")
    ours = wg.battle("sloop:mine", "galleon", strategies="mine.json", **shared).to_dict()
    assert totals(visitor.result()["metrics"]) == totals(ours["metrics"])
    assert "trained for other" not in visitor.answered()


def test_experts_that_were_trained_with_a_house_rule_and_without(visit):
    setup = {"set": {"start_range": "close", "max_rounds": "3"}, "battles": "2000"}
    visitor = visit(link("rules", house=["boarding"], **setup))
    visitor.button("Train for this matchup").click()
    visitor.page.get_by_text("In training,").wait_for(timeout=600_000)
    assert "sloop:trained (a) takes it on" in visitor.answered()
    for line, name in zip(visitor.commands(), ("without", "with"), strict=True):
        assert totals(typed(line)) == totals(json.loads(Path(f"{name}.json").read_text()))


def test_an_expert_that_was_trained_on_the_page(visit):
    setup = {"system": "tempo", "scene": "fight", "set": {"max_rounds": "2"}, "battles": "2000"}
    visitor = visit(link(**setup))
    assert "has not trained" in visitor.answered()
    visitor.button("Train for this matchup").click()
    visitor.page.get_by_text("In training,").wait_for(timeout=600_000)
    result = visitor.result()
    assert (result["a"], "has not trained" in visitor.answered()) == ("sloop:trained", False)
    assert totals(typed(*visitor.commands())["metrics"]) == totals(result["metrics"])
    assert json.loads(Path("trained.json").read_text())["experts"] == result["experts"]
    visitor.button("Copy link").click()
    other = visit("#" + visitor.page.locator(".link input").input_value().partition("#")[2])
    assert other.result() == result
