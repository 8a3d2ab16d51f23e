"""Results from an independent implementation of the same rules."""

import csv

import pytest

import weathergage as wg
from sim.run.play import play
from tests.helpers import ROOT, SIGMAS, error_of, matchup


def _read(name):
    return list(csv.DictReader((ROOT / "tests/data" / name).read_text().splitlines()))


LATER = _read("known-values-2.csv")
ROWS = [*_read("known-values.csv"), *({"system": "fate", **row} for row in LATER)]
CREWED = [row for row in _read("known-values-3.csv") if row["kind"] in ("characters", "rerolls")]
VOYAGES = [row for row in _read("known-values-3.csv") if row["kind"] == "voyage"]
TEMPO = [row for row in _read("known-values-3.csv") if row["kind"].startswith("tempo")]
RATES = {"a": "win_a", "b": "win_b", "both_lost": "both_lost", "stalemate": "stalemate"}


def rows(keep):
    return pytest.mark.parametrize(
        "row",
        [r for r in ROWS if keep(r)],
        ids=lambda r: f"{r['a']}-{r['b']}-{r.get('scene') or r.get('house_rules') or r['set']}",
    )


def options(row):
    system = row["system"].replace("fleet", "fate")
    return {
        "system": system,
        "scene": row.get("scene") or None,
        "rules": row.get("house_rules") or None,
        "strategies": ROOT / "tests/data/keen.toml" if row.get("house_rules") else None,
        # The rows for scenes were worked out with this switch on.
        "set": [*["succeed_at_cost=true"] * bool(row.get("scene")), *row["set"].split()],
        "jobs": 1,
    }


@rows(lambda row: row["battles"] != "exact")
def test_sampled(row):
    ours, theirs = 100_000 if row["system"] == "fate" else 30_000, int(row["battles"])
    result = wg.battle(row["a"], row["b"], battles=ours, **options(row)).to_dict()
    for key, column in RATES.items():
        assert result["rates"][key]["value"] == pytest.approx(
            float(row[column]), abs=error_of(float(row[column]), ours, theirs)
        )
    if "mean_rounds" not in row:
        return
    error = (
        (result["rounds"]["high"] - result["rounds"]["mean"]) / 1.96 * (1 + ours / theirs) ** 0.5
    )
    assert result["rounds"]["mean"] == pytest.approx(
        float(row["mean_rounds"]), abs=SIGMAS * error + 0.0005
    )


@rows(lambda row: row["battles"] == "exact")
def test_exact(row):
    result = wg.solve(row["a"], row["b"], **options(row)).to_dict()
    assert result["score"]["value"] == pytest.approx(float(row["score"]), abs=1e-8)
    assert sum(rate["value"] for rate in result["rates"].values()) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("row", CREWED, ids=lambda row: f"{row['a']}-{row['b']}")
@pytest.mark.parametrize("battles", [50_000, None], ids=["sampled", "solved"])
def test_characters_and_rerolls(row, battles):
    given = {
        "ships": ROOT / "tests/data/known-3/fate-ships.toml",
        "strategies": ROOT / "tests/data/known-3/strategies.toml",
        "scene": row["scene"] or None,
        "set": row["set"].split(),
    }
    if battles:
        result = wg.battle(row["a"], row["b"], battles=battles, **given)
    else:
        result = wg.solve(row["a"], row["b"], **given)
    sizes = [each for each in (battles, int(row["battles"])) if each]
    for key, column in RATES.items():
        found = result.to_dict()["rates"][key]["value"]
        assert found == pytest.approx(float(row[column]), abs=error_of(float(row[column]), *sizes))


@pytest.mark.parametrize("row", TEMPO, ids=lambda row: f"{row['a']}-{row['b']}")
def test_tempo_fleets_and_characters(row):
    ships = ROOT / "tests/data/known-3/tempo-ships.toml"
    case = matchup(row["a"], row["b"], system="tempo", ships=ships, set=row["set"].split())
    outcome = play([case], 0, 0, 30_000, counted=False).outcome
    for code, column in enumerate(RATES.values()):
        within = error_of(known := float(row[column]), len(outcome), int(row["battles"]))
        assert (outcome == code).mean() == pytest.approx(known, abs=within)


@pytest.mark.parametrize("row", VOYAGES, ids=lambda row: row["a"])
def test_voyages(row):
    found = wg.voyage(ROOT / "tests/data/known-3" / row["a"], battles=400_000).to_dict()
    for leg, known in zip(found["legs"], map(float, row["passed"].split()), strict=True):
        within = error_of(known, 400_000, int(row["battles"]))
        assert leg["passed"]["value"] == pytest.approx(known, abs=within)


@pytest.mark.parametrize(
    ("pursuer", "pilot", "score", "within"),
    [
        ("galleon", 3, 0.889023, 1e-6),
        ("galleon", 6, 0.99999, 1e-5),
        ("frigate", 3, 0.635784347, 1e-8),
    ],
)
def test_a_faster_ship_gets_away_more_often(pursuer, pilot, score, within):
    found = wg.solve("sloop:optimal", f"{pursuer}:optimal", scene="escape", set={"a.pilot": pilot})
    assert found.to_dict()["score"]["value"] == pytest.approx(score, abs=within)


@pytest.mark.parametrize(
    ("firer", "suffered", "dealt"),
    [
        ("sloop", (58.44, 1.4989), (26.08, 0.4989)),
        ("frigate", (73.92, 2.2381), (58.44, 1.4989)),
        ("galleon", (26.08, 0.4989), (58.44, 1.4989)),
    ],
)
def test_one_bare_broadside_at_a_sloop(firer, suffered, dealt):
    odds = wg.battle(firer, "sloop", battles=1).to_dict()["single_attack"][0]
    assert (round(100 * odds["hurts_firer"], 2), round(odds["suffered"], 4)) == suffered
    assert (round(100 * odds["hurts_target"], 2), round(odds["dealt"], 4)) == dealt
