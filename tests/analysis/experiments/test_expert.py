"""`expert` and `train`, as a user meets them. Their strength is measured in the benchmarks."""

import json
import math
import tomllib
from dataclasses import replace

import numpy as np
import pytest

import weathergage as wg
from analysis.experiments import experts
from analysis.stats import estimates
from sim.learn import settling, start, training
from sim.learn.features import with_context
from sim.run.runner import Runner
from tests.helpers import SIGMAS, cli, error_of, standard_error
from weathergage._lab import scenario_of

SHORT = {"set": {"max_rounds": 4, "start_range": "close"}, "battles": 400}
TEMPO = {"system": "tempo", "set": {"max_rounds": 6, "a.health": 6, "b.health": 6}, "battles": 400}
GUST = {"charms": {"gust": {"slot": "action", "enemy": {"health": -3}}}}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("experts") / "mine.json"
    wg.train("sloop", "sloop", out=path, **SHORT | {"battles": 20_000})
    return path


def test_a_small_duel_is_solved():
    expert, optimal = (
        wg.battle(f"sloop:{n}", f"frigate:{n}", **SHORT).to_dict() for n in ("expert", "optimal")
    )
    assert expert["counts"] == optimal["counts"]
    assert wg.battle("sloop", "frigate", expert=True, **SHORT).to_dict() == expert
    assert (expert["a"], expert["experts"], expert["slack"]["a"]["high"]) == ("sloop:expert", {}, 0)


def test_a_best_reply_says_that_it_leans_on_the_script():
    result = wg.battle("sloop:expert", "sloop:berserker", **SHORT)
    reply, perfect = (
        wg.solve("sloop:optimal", f"sloop:{name}", set=SHORT["set"]).to_dict()["score"]["value"]
        for name in ("berserker", "optimal")
    )
    slack = result.to_dict()["slack"]
    assert (slack["a"]["value"], slack["b"]["value"]) == (pytest.approx(reply - perfect), 0)
    assert "leans on berserker" in str(result).split("\n\n")[0].replace("\n", " ")


@pytest.mark.end_to_end
def test_a_saved_expert_plays_as_it_was_scored_and_as_it_is_solved(saved):
    trained, sides = wg.load(saved).to_dict(), ("sloop:mine", "sloop:mine")
    played = wg.battle(*sides, strategies=saved, **SHORT | {"battles": 20_000}).to_dict()
    assert (played["score"], played["experts"]) == (trained["score"], trained["experts"])
    exact = wg.solve(*sides, strategies=saved, set=SHORT["set"]).to_dict()
    for key, rate in exact["rates"].items():
        assert abs(played["rates"][key]["value"] - rate["value"]) <= error_of(rate["value"], 20_000)
    against = wg.solve("sloop:mine", "sloop:optimal", strategies=saved, set=SHORT["set"]).to_dict()
    assert 0.45 < against["score"]["value"] <= 0.5


@pytest.mark.end_to_end
def test_it_learns_from_nothing_and_learns_a_charm(monkeypatch):
    monkeypatch.setattr(start, "shipped", lambda matchups: b"")
    monkeypatch.setitem(experts.EFFORTS, "thorough", 0.08)
    found = wg.battle("sloop:expert", "sloop:gunner", rules=GUST, effort="thorough", **TEMPO)
    assert found.to_dict()["score"]["low"] > 0.9


@pytest.mark.end_to_end
def test_a_challenger_finds_most_of_a_large_slack_and_no_more(here, unsolved):
    """The expert's slack against a poor script is large, and the solver knows it exactly."""
    result = wg.train("sloop", "sloop:berserker", out="reply.json", **SHORT)
    now, least = (
        wg.solve("sloop:reply", b, strategies="reply.json", set=SHORT["set"]).to_dict()["score"]
        for b in ("sloop:berserker", "sloop:optimal")
    )
    true, found = now["value"] - least["value"], result.to_dict()["slack"]["a"]
    assert found["low"] > 0
    assert true / 2 < found["value"] < true + SIGMAS * standard_error(found)
    assert "may miss a gain" in result.details.replace("\n", " ")


@pytest.mark.end_to_end
def test_a_script_challenges_where_learning_is_in_a_rut(monkeypatch):
    """With no starting weights and next to no training, expert and challenger are both lost."""
    monkeypatch.setattr(start, "shipped", lambda matchups: b"")
    result = wg.train("frigate", "frigate", **TEMPO)
    assert all(each["low"] > 0.15 for each in result.to_dict()["slack"].values())
    assert result.to_dict()["margin"] > 0.15


@pytest.mark.end_to_end
def test_training_repeats_at_any_jobs_and_is_cached(cache, eager_workers, unsolved, monkeypatch):
    def compare(jobs):
        return wg.compare("sloop", "frigate", "a.shoot=4", expert=True, jobs=jobs, **SHORT)

    one = compare(1)
    monkeypatch.setenv("WEATHERGAGE_CACHE", str(cache / "other"))
    assert compare(2) == one
    assert len(one.to_dict()["experts"]) == experts.TRAININGS
    monkeypatch.setattr("sim.run.trainer.improve", None)
    assert compare(1) == one


@pytest.mark.end_to_end
@pytest.mark.parametrize("legs", [1, 3])
def test_an_interrupted_training_goes_on_from_where_it_was(legs, cache, monkeypatch):
    monkeypatch.setattr(experts, "_IN_LEGS", replace(experts._IN_LEGS, legs=legs))
    monkeypatch.setitem(experts.EFFORTS, "normal", 0.05)
    monkeypatch.setattr(training, "_CHECKPOINT", 0.01)
    study, studies, stop = training.ppo_update, [], math.inf

    def counted(*given):
        if len(studies) == stop:
            raise KeyboardInterrupt
        studies.append(study(*given))

    monkeypatch.setattr(training, "ppo_update", counted)
    whole, needed = wg.train("sloop", "frigate", jobs=1, **SHORT), len(studies)
    monkeypatch.setenv("WEATHERGAGE_CACHE", str(cache / "other"))
    stop = needed + 2
    with pytest.raises(KeyboardInterrupt):
        wg.train("sloop", "frigate", jobs=1, **SHORT)
    stop = math.inf
    assert wg.train("sloop", "frigate", jobs=1, **SHORT) == whole
    assert len(studies) == 2 * needed


@pytest.mark.parametrize(
    ("gains", "outplayed", "options", "legs"),
    [
        ([0.0], False, {}, 2),
        ([0.2, 0.1, 0.01], False, {}, 4),
        ([0.2] * 3, False, {}, 5),
        ([], True, {}, 5),
        ([], False, {"rules": "boarding"}, 0),
    ],
)
def test_training_stops_when_it_has_settled(
    gains, outplayed, options, legs, cache, unsolved, monkeypatch
):
    found, trained = iter(gains), []

    def improve(learner, draw, leg, seed, stage, report):
        stage.outplayed = outplayed
        trained.append(leg)

    monkeypatch.setattr(experts, "_IN_LEGS", replace(experts._IN_LEGS, legs=5))
    monkeypatch.setattr(settling, "improve", improve)
    monkeypatch.setattr(settling, "gain", lambda *given: next(found))
    wg.battle("sloop", "frigate", jobs=1, scene="skirmish", **SHORT, **options)
    assert len(trained) == legs


def test_a_gain_is_that_of_better_play_in_both_seats(monkeypatch):
    monkeypatch.setattr(settling, "_BATTLES", 100)
    matchup = with_context(scenario_of({"system": "tempo"}).matchup("frigate", "frigate"))
    strong, blank = (
        training.fitted(weights, [matchup], training.drawing([matchup]), 0).actor.whole("tempo")
        for weights in (start.shipped([matchup]), b"")
    )
    assert settling.gain(matchup, strong, blank, 0) > 0.5
    assert settling.gain(matchup, strong, strong, 0) == 0


def test_the_luck_of_training_is_no_effect():
    """Four trainings each find their own difference, where in truth there is none."""
    rng, runs, dice = np.random.default_rng(0), 2000, 0.002
    for luck in (0, 0.002, 0.02):
        found = rng.normal(0, math.hypot(2 * dice, luck), (runs, 4))
        plain = [
            estimates.estimate(m, m - 1.96 * dice, m + 1.96 * dice) for m in found.mean(axis=1)
        ]
        wide = [
            estimates.with_luck(e, row.tolist(), least=-1)
            for e, row in zip(plain, found, strict=True)
        ]
        held = np.mean([each["low"] <= 0 <= each["high"] for each in wide])
        assert held > 0.95 - SIGMAS * math.sqrt(0.05 * 0.95 / runs)
    assert np.mean([each["low"] <= 0 <= each["high"] for each in plain]) < 0.5


@pytest.mark.end_to_end
def test_a_variant_has_its_own_play_and_its_trainings_widen_its_interval(unsolved, monkeypatch):
    def compare():
        variants = ["flags=true", "max_rounds=4", "a.shoot=6"]
        return wg.compare(
            "sloop", "sloop", variants, expert=True, **SHORT | {"battles": 20_000}
        ).to_dict()

    idle, unchanged, strong = compare()["variants"]
    assert (idle["verdict"], strong["verdict"]) == ("too close to call", "helps a")
    assert standard_error(idle["difference"]) > 0.003
    assert unchanged["difference"] == {"value": 0, "low": 0, "high": 0}
    assert idle["result"]["strategies"]["a"]["cues"] != strong["result"]["strategies"]["a"]["cues"]
    monkeypatch.setattr(estimates, "variance", lambda values: 0.01)
    idle = compare()["variants"][0]
    effects = idle["side_effects"]
    assert standard_error(idle["difference"]) > 0.05
    # A rate for each attack has no value if no side attacked in these short battles.
    metrics = [m["variant"] for m in effects["metrics"] if m["variant"]["value"] is not None]
    assert len(metrics) >= len(effects["metrics"]) / 2 > 1
    for each in (effects["rounds"], effects["stalemate"], *metrics):
        assert each["high"] - each["low"] > 0.1


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    "ask",
    [
        lambda **o: wg.matrix(roster=["sloop", "frigate"], **o),
        lambda **o: wg.matrix("sloop", "frigate:raker", **o),
        lambda **o: wg.worth("sloop", "frigate", max=2, **o),
        lambda **o: wg.sweep("sloop", "frigate", "sloop.shoot=2..3", adapt=True, **o),
        lambda **o: wg.weights("sloop", "frigate", **o),
        lambda **o: wg.audit("sloop", "frigate:raker", **o),
    ],
    ids=["matrix", "mixed matrix", "worth", "sweep", "weights", "audit"],
)
def test_experiments_take_it_and_their_results_load(ask, unsolved, here):
    result = ask(expert=True, out="found.json", **SHORT | {"battles": 100})
    assert wg.load("found.json") == result
    assert result.to_dict()["experts"]
    assert result.to_dict()["slack"] is None
    assert "Learned play is strong" in str(result)


@pytest.mark.end_to_end
def test_a_replay_is_that_battle_of_the_run(here):
    sides = ("2xsloop", "frigate")
    found = wg.battle(*sides, expert=True, records="all.csv", **SHORT).to_dict()
    replayed = wg.replay(*sides, 17, expert=True, **SHORT).to_dict()
    row = (here / "all.csv").read_text().splitlines()[18].split(",")
    assert [replayed["outcome"], str(replayed["rounds"])] == [row[1].strip('"'), row[3]]
    assert replayed["strategies"] == found["strategies"]


def test_tune_confirms_with_experts_of_each_proposal(unsolved):
    found = wg.tune(
        "sloop",
        "sloop",
        vary="a.shoot=2..3",
        tolerance=0.3,
        max_stalemate=1,
        expert=True,
        roster=["sloop"],
        **SHORT,
    ).to_dict()
    (proposal,) = found["proposals"]
    assert proposal["slack"]["a"]["high"] < 0.2
    assert proposal["adapted"]["mix"]["a"] == {"expert": 1}
    assert set(proposal["strategies"]["a"]["networks"]) <= set(found["experts"])


def test_with_no_effort_the_starting_weights_play_and_it_is_said(here, monkeypatch):
    monkeypatch.setattr(Runner, "train", None)
    result = wg.battle("sloop", "sloop", expert=True, effort="none", out="first.json", **SHORT)
    found = result.to_dict()
    assert (len(found["experts"]), found["slack"]) == (1, None)
    assert "has not trained" in repr(result)
    # As a later release may ship other weights.
    monkeypatch.setattr(experts, "shipped", None)
    assert wg.rerun("first.json") == result


@pytest.mark.end_to_end
def test_a_report_of_experts(here, unsolved):
    (here / "study.toml").write_text(
        'expert = true\neffort = "quick"\nroster = ["sloop", "frigate"]\nbattles = 100\n'
        'sections = ["matchups", "profiles", "feature"]\n[set]\nmax_rounds = 3\n'
    )
    assert cli("report", "study.toml", "--out", "out").exit_code == 0
    page = (here / "out" / "index.html").read_text()
    assert "--expert --effort quick" in page
    assert "Slack: the score" in page
    assert ":captain" not in page


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    ("sides", "options"),
    [(("frigate", "sloop:captain"), TEMPO), (("2xfrigate", "sloop:brawler"), SHORT)],
)
def test_a_playbook_is_an_ordinary_strategy(sides, options, here):
    result = wg.advise(*sides, out="lines.toml", **options)
    found, lists = result.to_dict(), tomllib.loads((here / "lines.toml").read_text())["playbook"]
    assert lists == found["playbook"]["playbook"]
    assert 1 < sum(map(len, lists.values())) <= 14
    played = wg.battle(f"{sides[0]}:playbook", sides[1], strategies="lines.toml", **options)
    assert played.to_dict()["score"] == found["list"]["score"]
    gap = found["expert"]["score"]["value"] - found["list"]["score"]["value"]
    assert found["list"]["gives_up"]["value"] == pytest.approx(gap)
    worst = found["scripts"][-1]["score"]
    assert found["list"]["score"]["low"] > worst["high"]
    assert result.plot().axes
    shown = result.to_frame()
    assert shown["when"][shown["choice"].shift(-1) != ""].isin(["otherwise", "if it can"]).all()


def test_a_users_own_expert_keeps_its_name():
    own = {"strategies": {"expert": {"action": "concede"}}}
    with pytest.warns(UserWarning, match="built-in expert"):
        found = wg.battle("sloop:expert", "sloop", expert=True, **own, **SHORT).to_dict()
    assert (found["a"], found["b"], found["counts"]["b"]) == (
        "sloop:expert",
        "sloop:built-in expert",
        400,
    )


def test_options_that_change_nothing_are_said(monkeypatch):
    monkeypatch.setattr(Runner, "train", None)
    result = cli("battle", "sloop:raker", "sloop:raker", "--expert", "--effort", "quick", "-n", 10)
    assert "--expert changed nothing" in result.stderr
    assert "--effort changed nothing" in result.stderr


def _edit(change):
    def edited(text):
        change(data := json.loads(text), next(iter(data["experts"].values())))
        return json.dumps(data)

    return edited


@pytest.mark.parametrize(
    ("damage", "words", "reason"),
    [
        (lambda text: text[:5000], (), "not valid JSON"),
        (lambda text: "[]", (), "not a saved expert"),
        (_edit(lambda data, net: data.pop("experts")), (), "missing or wrong ('experts')"),
        (_edit(lambda data, net: net.update(weights=net["weights"][:-400])), (), "damaged"),
        (_edit(lambda data, net: net["inputs"][3].__setitem__(1, 9)), (), "checksum"),
        (_edit(lambda data, net: net["questions"][0].update(hidden=10**9)), (), "the limit is"),
        (_edit(lambda data, net: net.update(format=2)), (), "later weathergage"),
        (str, ("--system", "tempo"), "belongs to the fate system"),
    ],
)
def test_a_bad_expert_is_refused_with_the_reason(saved, here, damage, words, reason):
    (here / "bad.json").write_text(damage(saved.read_text()))
    result = cli("battle", "sloop:bad", "sloop", "--strategies", "bad.json", *words)
    assert (result.exit_code, "bad.json" in result.stderr, reason in result.stderr) == (
        2,
        True,
        True,
    )


def test_an_expert_for_other_choices_is_refused(here):
    wg.train("sloop", "sloop:gunner", out="plain.json", **TEMPO)
    with pytest.raises(wg.InputError, match=r"'plain' was made for other choices.*charm gust"):
        wg.battle("sloop:plain", "sloop", strategies="plain.json", rules=GUST, **TEMPO)


def test_several_strategy_files(saved, here):
    (here / "one.toml").write_text('[idle]\naction = "hold"')
    (here / "two.toml").write_text('[idler]\nbase = "idle"')
    files = [word for name in ("one.toml", saved, "two.toml") for word in ("--strategies", name)]
    assert cli("battle", "sloop:mine", "sloop:idler", "-n", 10, *files).exit_code == 0
    twice = cli("battle", "sloop", "sloop", *files, "--strategies", "one.toml")
    assert (twice.exit_code, "named 'idle' too" in twice.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (("train", "sloop:raker", "sloop:raker"), "nothing to learn"),
        (("train", "sloop", "sloop:optimal"), "without the solver"),
        (
            ("train", "sloop", "sloop", "--set", "max_rounds=1", "--out", "mine.toml"),
            "saved as NAME.json",
        ),
        (("tune", "sloop", "sloop", "--expert", "--effort", "none"), "needs trained play"),
        (("train", "sloop", "sloop", "--effort", "huge"), "quick or normal or thorough"),
    ],
)
def test_bad_requests(words, reason):
    result = cli(*words)
    assert (result.exit_code, reason in result.stderr) == (2, True)
