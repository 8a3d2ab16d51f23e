"""`price`: the fit, the fleets that it is checked on, what it names, and the sheet that it writes."""

import csv
import lzma
import random
import statistics
import tomllib

import openpyxl
import pytest

import weathergage as wg
from analysis.experiments.lab import Lab
from analysis.questions.price import advice, fit, flaws, fleets, trials
from analysis.questions.price import command as price
from sim.system import System
from tests.helpers import ROOT, refused, said
from weathergage._lab import scenario_of
from weathergage._outputs.priced import priced

pytestmark = pytest.mark.filterwarnings("ignore:.*(replaces|not used|not read|sums up)")

SHEET = (
    "Name;Pilot;Shoot;Physique;Boxes;Consequences;Notes;Cost\n"
    "=cutter;+2;2;1;1;0;quick, and cheap;1\nbrig;2;3;2;2;0;;2\nhulk;-3;-3;0;1;0;;2\n"
)
STATS = {"=cutter": 6, "brig": 9, "hulk": 1}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    home = tmp_path_factory.mktemp("price")
    (home / "ships.csv").write_text(SHEET)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"CHECKS": (3, 4), "ROUGH": (2, 3, 9), "FINE": (1, 3, 9)}.items():
            patch.setattr(price, name, value)
        for name, value in {"CONTENDERS": 3, "HEAT": 1, "FINAL": 2, "PROBES": 2}.items():
            patch.setattr(advice, name, value)
        patch.setattr(price, "TRAINING_PAIRS", 3)
        patch.setattr(System, "most_ships", 6)
        patch.setattr(flaws, "_MOST_IN_A_ROUND_ROBIN", 5)
        patch.setattr(fleets, "_WIDER", ((0.3, 1, 4), (0, 2, 5)))
        options = {"ships": home / "ships.csv", "set": "max_rounds=2", "battles": 100}
        result = wg.price(out=home / "priced.csv", budget=12, **options)
    return home, result


def ships_in(fleet, prices):
    scenario = scenario_of({"ships": {name: {"base": "sloop"} for name in prices}})
    return [ship.name for ship in scenario.side(fleet).ships]


@pytest.mark.end_to_end
def test_it_is_checked_on_fleets_of_equal_cost_and_other_classes(found):
    data = found[1].to_dict()
    assert data["prices"]["brig"] > data["prices"]["=cutter"] > data["prices"]["hulk"] >= 1
    own = {"=cutter": 1, "brig": 2, "hulk": 2}
    for key, name, prices in (
        ("gap", "prices", data["prices"]),
        ("baseline_gap", "stats", STATS),
        ("own_gap", "own", own),
    ):
        pairs = data["checks"][name]["pairs"]
        assert data[key] == statistics.fmean(abs(each["score"]["value"] - 0.5) for each in pairs)
        for each in pairs:
            a, b = (ships_in(each[side], prices) for side in "ab")
            assert not {*a} & {*b}
            assert sum(map(prices.get, a)) == sum(map(prices.get, b))
    assert data["checked"] == data["checks"]["prices"]["pairs"]
    assert all(0 < each["margin"] <= data["margin"] for each in data["checked"])
    assert "each fight behind them is good to about" in " ".join(str(found[1]).split())
    best = data["best_fleet"]
    assert sum(map(data["prices"].get, ships_in(best["fleet"], own))) == best["cost"] <= 12
    assert list(data["stat_costs"]) == ["pilot", "shoot", "physique", "boxes", "consequences"]


@pytest.mark.end_to_end
def test_it_names_a_ship_that_can_hurt_nothing(found):
    said = " ".join(str(found[1]).split())
    assert "hulk is never worth buying" in said
    assert "brig is never" not in said


@pytest.mark.end_to_end
def test_the_sheet_comes_back_as_it_was_but_for_the_costs(found):
    home, result = found
    prices = result.to_dict()["prices"]
    rows = list(csv.reader((home / "priced.csv").read_text().splitlines(), delimiter=";"))
    assert rows[1] == [
        "'=cutter",
        "+2",
        "2",
        "1",
        "1",
        "0",
        "quick, and cheap",
        str(prices["=cutter"]),
    ]
    ships = wg.ships(ships=home / "priced.csv").to_dict()["ships"]
    assert {each["name"]: each["cost"] for each in ships if each["name"] in prices} == prices


def workbook(path):
    book = openpyxl.Workbook()
    book.active.title = "ships"
    for row in (["My fleet"], ["name", "base"], ["brig", "frigate"], ["hulk", "merchantman"]):
        book.active.append(row)
    book.create_sheet("log").append(["kept"])
    book.save(path)


FILES = {
    "s.md": "# Mine\n\n| name | base |\n|---|---|\n| **brig** | frigate |\n| hulk | sloop |\n\nkept\n",
    "s.toml": '[brig]\nbase = "frigate"\nCost = 1\nnotes = "kept"\n[hulk]\nbase = "sloop"\n',
    "s.tsv": "name\tbase\tcost\tnotes\nbrig\tfrigate\t1\tkept\nhulk\tsloop\t2\nTotal\t\t3\n",
    "s.xlsx": None,
}


@pytest.mark.end_to_end
@pytest.mark.parametrize("form", ["csv", "xlsx", "toml", "its own"])
@pytest.mark.parametrize("name", FILES)
def test_any_file_of_ships_comes_back_priced(found, here, name, form):
    (here / name).write_text(FILES[name]) if FILES[name] else workbook(here / name)
    data, own = found[1].to_dict(), form == "its own"
    form = name.partition(".")[2] if own else form
    (out := here / f"out.{form}").write_bytes(priced(name, data, form))
    costs = {each["name"]: each["cost"] for each in wg.ships(ships=out).to_dict()["ships"]}
    assert (costs["brig"], costs["hulk"]) == (data["prices"]["brig"], data["prices"]["hulk"])
    if own and form == "xlsx":
        assert openpyxl.load_workbook(out)["log"]["A1"].value == "kept"
    elif own:
        assert "kept" in out.read_text()
        assert ("\t3" not in out.read_text().splitlines()[-1]) or form != "tsv"
    elif form == "toml":
        assert tomllib.loads(out.read_text())["format"] == 1


def test_the_fit_finds_the_prices_behind_some_scores():
    true, rng = fit.Fit([4.0, 7.0, 12.0, 20.0], 5.0), random.Random(0)
    guess = fit.Fit([6.0, 7.0, 10.0, 14.0])
    scores = {}
    for _ in range(4):
        pairs = fleets.to_fit(guess.worth, 40, 40, rng, scores, 30)
        scores |= {each: true.score(each) for each in pairs}
        guess = fit.rescaled(fit.fitted(scores, guess), 9.5, 40)
    assert guess.worth == pytest.approx(true.worth, rel=0.03)
    assert fit.rounded(scores, guess, 40) == [4, 7, 12, 20]
    checks = fleets.to_check([4, 7, 12, 20], 40, (20, 30), rng, scores, 30)
    assert len({frozenset(each) for each in checks} - set(map(frozenset, scores))) >= 20
    assert {true.score(each) for each in checks} == {0.5}


def test_a_swarm_and_a_circle_are_named(monkeypatch):
    def named(winner):
        def bouts(self, pairs, step, closely=True):
            def one(a, b):
                kinds = [each.index(max(each)) for each in (a, b)]
                value = 0.9 if winner(*kinds) else 0.1
                score = {"value": value, "low": value - 0.05, "high": value + 0.05}
                return {
                    "a": self.name(a),
                    "b": self.name(b),
                    "score": score,
                    "stalemate": {"value": 0},
                }

            return [one(*each) for each in pairs]

        monkeypatch.setattr(trials.Trials, "bouts", bouts)
        monkeypatch.setattr(flaws, "_duels", lambda lab: [])
        lab = Lab(scenario_of({"roster": ["sloop", "frigate", "galleon"]}), None, None)
        found, _ = flaws.flaws_of(trials.Trials(lab), fit.Fit([5, 10, 20]), [5, 10, 20], 40)
        return [(each["kind"], each["ships"]) for each in found]

    assert named(lambda a, b: (b - a) % 3 == 1) == [("circle", ["sloop", "frigate", "galleon"])]
    assert named(lambda a, b: a < b) == [("never worth buying", ["galleon"]), ("swarm", ["sloop"])]


@pytest.mark.end_to_end
def test_tempo_gets_costs_from_fleets_of_up_to_twelve(here):
    ships = {"raft": {"base": "sloop", "health": 2, "damage": 2}, "ketch": {"base": "frigate"}}
    options = {"system": "tempo", "ships": ships, "battles": 60, "set": "max_rounds=3"}
    data = wg.price(expert=False, **options).to_dict()
    assert data["kind_of_price"] == "cost"
    assert data["prices"]["raft"] < data["prices"]["ketch"]


def test_ratings_from_an_earlier_release_still_open(here):
    packed = (ROOT / "tests/data/format_1/tempo/ratings.json.xz").read_bytes()
    (here / "ratings.json").write_bytes(lzma.decompress(packed))
    assert "Ratings, from duels: frigate 100 and sloop 45." in said(wg.load("ratings.json"))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--ships many.csv", "has 21 ships, and price takes 2 to 20"),
        ("--roster sloop", "has 1 ship,"),
        ("--budget 2", "budget cannot be 2"),
        ("--scene escape", "both sides to want the same"),
        ("--ships odd.csv", "cannot be named in a fleet"),
        ("--ships odd.csv --out odd.csv", "is read by this command"),
    ],
)
def test_bad_input_is_refused_before_any_battle(here, monkeypatch, words, expected):
    monkeypatch.delattr(Lab, "run")
    (here / "many.csv").write_text("name,base\n" + "".join(f"s{n},sloop\n" for n in range(21)))
    (here / "odd.csv").write_text("name,base\nfore+aft,sloop\nbrig,frigate\n")
    refused(["price", *words.split()], expected)
