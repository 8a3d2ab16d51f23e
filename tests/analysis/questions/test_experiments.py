import itertools

import pytest

import weathergage as wg
from analysis.stats.estimates import reach
from tests.helpers import said

pytestmark = pytest.mark.usefixtures("captains")

DUEL = ("sloop:raker", "frigate:brawler")
QUICK = {"battles": 1500, "jobs": 1}
CASES = {
    "duel": (*DUEL, "fate", "sloop.shoot"),
    "fleet": ("2xsloop:brawler", "frigate:brawler", "fate", "frigate.shoot"),
    "tempo": ("sloop:gunner", "frigate:gunner", "tempo", "sloop.weight"),
}
each_case = pytest.mark.parametrize(("a", "b", "system", "key"), CASES.values(), ids=CASES)


def exact(rules):
    return wg.solve(*DUEL, rules=rules).to_dict()["score"]["value"]


@each_case
def test_pairing_moves_no_mean(a, b, system, key):
    found = wg.compare(a, b, [f"{key}=3", {"max_rounds": 3}], system=system, **QUICK).to_dict()
    assert found["baseline"] == wg.battle(a, b, system=system, **QUICK).to_dict()
    for variant in found["variants"]:
        alone = wg.battle(a, b, system=system, rules=variant["set"], **QUICK).to_dict()
        assert variant["result"] | {"changes": alone["changes"], "fight": alone["fight"]} == alone
        assert variant["difference"]["value"] == pytest.approx(
            variant["result"]["score"]["value"] - found["baseline"]["score"]["value"]
        )


def test_verdicts_and_warnings():
    result = wg.compare(
        *DUEL, ["sloop.shoot=2", "flags=true", "sloop.shoot=4", "gentle_return_fire"], **QUICK
    )
    same, idle, better, worse = result.to_dict()["variants"]
    assert same["difference"] == {"value": 0, "low": 0, "high": 0}
    assert idle["difference"]["low"] < idle["difference"]["value"] == 0 < idle["difference"]["high"]
    assert [each["verdict"] for each in (idle, better, worse)] == [
        "too close to call",
        "helps a",
        "helps b",
    ]
    assert '"flags" on, no battle of this matchup went differently' in said(result)
    assert "at 4" not in said(result).partition("Warning:")[2].partition(", no battle")[0]
    alone = wg.compare(*DUEL, "sloop.shoot=4", **QUICK).to_dict()["variants"][0]
    assert reach(alone["difference"]) < reach(better["difference"])


def test_compare_covers_the_roster_and_adapts():
    found = wg.compare(
        variant="rake_bonus",
        roster=["sloop", "merchantman"],
        adapt=True,
        battles=100,
        rules={"max_rounds": 4},
    ).to_dict()
    (pair,) = found["matchups"]
    assert (pair["baseline"]["a"], pair["baseline"]["b"]) == (
        "sloop:captain",
        "merchantman:captain",
    )
    assert sum(pair["variants"][0]["adapted"]["mix"]["a"].values()) == pytest.approx(1)


def test_a_modifier_is_the_same_as_the_number_it_changes_in_solve_too():
    stunt = {
        "modifier": [
            {"ship": "sloop", "to": "rake", "add": 1},
            {"ship": "b", "to": "rake", "add": 1, "when": "upper_hand"},
        ]
    }
    assert exact(stunt) == pytest.approx(exact({"rake_bonus": 1}), abs=1e-12)
    assert exact(stunt) != pytest.approx(exact({}), abs=1e-3)


@each_case
def test_sweep_points_are_battles(a, b, system, key):
    result = wg.sweep(a, b, [f"{key}=1..2", "first=a,b"], system=system, **QUICK)
    last = result.to_dict()["points"][-1]
    assert last["set"] == {key: 2, "first": "b"}
    assert (
        last["score"]
        == wg.battle(a, b, system=system, rules=last["set"], **QUICK).to_dict()["score"]
    )
    assert len(result.to_frame()) == 4


def test_weights_are_ranked_and_match_the_solver():
    rows = wg.weights(*DUEL, battles=4000).to_dict()["weights"]
    sizes = [
        max(abs(row[way]["difference"]["value"]) for way in ("up", "down") if row[way])
        for row in rows
    ]
    assert sizes == sorted(sizes, reverse=True)
    shoot = next(row for row in rows if row["key"] == "sloop.shoot")["up"]["difference"]
    assert shoot["low"] <= exact({"sloop.shoot": 3}) - exact({}) <= shoot["high"]
    assert next(row for row in rows if row["key"] == "sloop.fate_points")["down"] is None


def test_audit_finds_the_ruling_that_decides_it():
    found = wg.audit("sloop:gunner", "frigate:gunner", system="tempo", battles=400).to_dict()
    top = found["rulings"][0]
    assert (top["set"], top["flips"]) == ({"flooding": "once"}, True)
    assert any(row["kind"] == "stand-in" for row in found["rulings"])
    assert found["no_switch"]


@pytest.mark.end_to_end
def test_tune_finds_the_true_smallest_fix(here, few_scripts):
    ranges, now = (
        {"sloop.shoot": range(1, 4), "sloop.boxes": range(1, 3), "frigate.boxes": range(3, 5)},
        (2, 2, 3),
    )
    fair = [
        sum(abs(x - y) for x, y in zip(point, now, strict=True))
        for point in itertools.product(*ranges.values())
        if abs(exact(dict(zip(ranges, point, strict=True))) - 0.3) <= 0.04
    ]
    found = wg.tune(
        *DUEL, target=0.3, tolerance=0.04, vary=ranges, battles=5000, out="fix.toml"
    ).to_dict()
    best = found["proposals"][0]
    assert best["size"] == min(fair)
    assert all(abs(exact(each["set"]) - 0.3) <= 0.04 for each in found["proposals"])
    again = wg.battle(
        *DUEL, rules="fix.toml", battles=best["battles"], seed=found["confirmed_with_seed"]
    )
    assert again.to_dict()["score"] == best["score"]
    assert best["undone"] == (
        abs(best["adapted"]["score"]["value"] - 0.3) > 0.04 or best["adapted"]["stalemate"] > 0.2
    )
    assert best["roster"]


def test_a_fight_that_nobody_wins_is_not_fair(here):
    def tune(**more):
        return wg.tune(*DUEL, vary="max_rounds=1..2", roster=["sloop"], **QUICK, **more)

    with pytest.warns(UserWarning, match="not written"):
        refused = tune(out="fix.toml")
    assert (refused.to_dict()["proposals"], "The nearest is" in str(refused)) == ([], True)
    assert not list(here.iterdir())
    assert tune(max_stalemate=1).to_dict()["proposals"][0]["set"] == {"max_rounds": 2}


@pytest.mark.end_to_end
def test_tune_takes_several_targets_and_locks():
    targets = [
        {"a": DUEL[0], "b": DUEL[1], "low": 0.7, "high": 0.95},
        {"a": "sloop:brawler", "b": DUEL[1], "low": 0.2, "high": 0.6},
    ]
    found = wg.tune(
        targets=targets,
        lock=["frigate", "pilot", "boxes", "consequences"],
        roster=["sloop"],
        rules={"max_rounds": 12},
        **QUICK,
    ).to_dict()
    assert found["search"]["keys"] == ["sloop.shoot", "sloop.physique"]
    for target, result in zip(targets, found["proposals"][0]["targets"], strict=True):
        assert target["low"] <= result["score"]["low"] < result["score"]["high"] <= target["high"]


@pytest.mark.parametrize(
    ("system", "play"), [("fate", ["raker", "berserker"]), ("tempo", ["gunner", "rammer"])]
)
def test_matrix_cells_are_battles_and_its_games_pick_the_better_strategy(system, play):
    found = wg.matrix(roster=["sloop", "frigate"], play=play, system=system, battles=400).to_dict()
    assert len(found["cells"]) == 16
    for cell in found["cells"][1::5]:
        assert cell == wg.battle(cell["a"], cell["b"], system=system, battles=400).to_dict()
    assert found["games"][0]["mix"]["a"] == {play[0]: 1}


def test_no_two_variants_share_a_label(here):
    for folder, bonus in (("mild", 1), ("harsh", -1)):
        (here / folder).mkdir()
        (here / folder / "rules.toml").write_text(f"rake_bonus = {bonus}")
    modifiers = [{"modifier": {"to": "rake", "add": 1, "ship": side}} for side in "ab"]
    variants = ["mild/rules.toml", "harsh/rules.toml", *modifiers]
    found = wg.compare("sloop:raker", "frigate:brawler", variants, battles=20).to_dict()
    assert [each["name"] for each in found["variants"]] == [*variants[:2], "rake +1", "rake +1 (2)"]


AMBUSH = {
    "ambusher": {"base": "sloop", "start_upper_hand": True},
    "brig": {"base": "frigate"},
    "lurker": {"base": "frigate", "start_upper_hand": True},
}


def test_one_odd_ship_stops_no_table():
    options = {"ships": AMBUSH, "battles": 50}
    cells = {(c["a"], c["b"]): c for c in wg.matrix(play="raker", **options).to_dict()["cells"]}
    mirror, other = (cells["ambusher:raker", f"{b}:raker"] for b in ("ambusher", "brig"))
    assert (
        mirror["counts"] == wg.battle("sloop:raker", "sloop:raker", battles=50).to_dict()["counts"]
    )
    assert ("ambusher v ambusher" in mirror["notes"][0], other["notes"]) == (True, [])
    assert other["ships"]["a"][0]["start_upper_hand"]
    assert "ambusher v lurker, start_upper_hand" in str(wg.compare(variant="rake_bonus", **options))
    with pytest.raises(wg.InputError, match="in ambusher v lurker"):
        wg.battle("ambusher", "lurker", **options)


def test_a_roster_too_large_to_compare_is_refused_with_its_size():
    with pytest.raises(wg.InputError, match="124,750 pairs"):
        wg.compare(variant="rake_bonus", ships={f"s{n}": {"base": "sloop"} for n in range(500)})
