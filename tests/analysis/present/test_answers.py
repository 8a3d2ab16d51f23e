"""The answer comes first, is short, and has no notation."""

import re

import pytest

import weathergage as wg
from tests.helpers import cli, said

pytestmark = pytest.mark.usefixtures("few_scripts")

SCRIPTS = "2xsloop:wolf_pack frigate:brawler -n 200 --set max_rounds=4"
DUEL = "sloop:raker frigate:brawler -n 200 --set max_rounds=4"
MANY_RULES = " ".join(f"--variant rake_bonus={n}" for n in range(-20, 21))
COMMANDS = [
    f"battle {SCRIPTS} --rules chain_shot+morale+crew+full_defence --set a.2.fate_points=2,b.marked_boxes=1",
    f"battle {SCRIPTS} --scene blockade",
    "battle frigate:captain frigate:boarder --system tempo -n 200 --set cost.ready_weapons=2",
    "solve sloop:raker sloop:brawler --set max_rounds=3",
    f"compare {DUEL} --variant long_guns+critical_hits --variant a.fate_points=2,allow_escape=false",
    f"compare {DUEL} {MANY_RULES}",
    "compare --no-expert --variant rake_spends_upper_hand -n 100 --set max_rounds=4",
    "matrix --no-expert -n 20 --set max_rounds=4",
    "overview --roster sloop --roster frigate -n 100 --set max_rounds=2",
    "worth sloop:wolf_pack frigate:brawler --max 12 -n 20 --set max_rounds=4",
    f"sweep {DUEL} --vary sloop.shoot=0-8 --vary max_invokes=0-3",
    f"weights {SCRIPTS}",
    f"audit {DUEL}",
    f"tune {DUEL} --vary sloop.fate_points=0-1 --vary rake_bonus=0-3 --no-expert",
    "advise sloop:raker sloop:brawler --set max_rounds=2,max_invokes=1",
    "train 2xsloop frigate:raker -n 50 --set max_rounds=2",
    "encounter sloop 2xfrigate --scene blockade --set a.fate_points=2,max_rounds=3 -n 200",
    "encounter sloop:captain sloop --system tempo --set max_rounds=2 -n 100",
]
NOTATION = re.compile(
    r"\w_\w|\w:[a-z]|\dx\w|==|[a-z]\.[a-z]|\w=|\d\.\d+%|\b[Ss]ide [ab]\b| [ab]\?|\([ab]\)"
)


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: line[:40])
def test_an_answer_is_short_and_in_words(line):
    result = cli(*line.split())
    assert result.exit_code == 0, result.stderr
    assert len(result.stdout.splitlines()) <= 30
    assert result.stdout.endswith("--details gives the rest.\n")
    # A note may say what to type, and exact odds keep their decimals.
    words = re.sub(r"(?m)^.*--out .*$|(?s:Exact odds.*)", "", result.stdout)
    assert not NOTATION.findall(words), words


def test_details_and_files_have_every_table(here):
    short, long = (
        cli("battle", *DUEL.split(), *more).stdout for more in (["--out", "b.txt"], ["--details"])
    )
    assert long.startswith(short.removesuffix("--details gives the rest.\n"))
    assert "The ledger of invokes" in long
    assert "The ledger of invokes" not in short
    assert (here / "b.txt").read_text().startswith(long)
    assert (
        f"{wg.battle('sloop:raker', 'frigate:brawler', battles=200, set='max_rounds=4').details}\n"
        == long
    )


@pytest.mark.parametrize("ask", [wg.battle, wg.solve])
def test_where_the_plain_rules_stall_it_says_who_wins_a_fight(ask):
    sides, own = ("sloop", "galleon"), {"set": {"max_rounds": 3, "a.shoot": 3}}
    plain, fight = (ask(*sides, scene=scene, **own) for scene in (None, "fight"))
    rates = fight.to_dict()["rates"]
    assert (plain.to_dict()["fight"]["rates"], fight.to_dict()["fight"]) == (rates, None)
    assert f"If both stand and fight, the galleon wins {rates['b']['value']:.0%}" in said(plain)
    assert 'the sloop has shoot 3 (not 2); "max rounds" is 3 (not 30).' in said(plain)


def test_the_reasons_are_what_was_measured():
    result = wg.battle("frigate:berserker", "galleon:raker", battles=2000)
    own = {
        key: each["value"] for key, each in result.to_dict()["metrics"]["a"]["broadside"].items()
    }
    assert f"Each broadside deals {own['dealt']:.1f} and costs it {own['suffered']:.1f} in" in said(
        result
    )
    result = wg.battle("sloop:gunner", "sloop:boarder", system="tempo", battles=500)
    spent = result.to_dict()["metrics"]["a"]["tempo_out"]
    on_guns = spent["ready_weapons"]["value"] + spent["fire_weapons"]["value"]
    assert f"spends {on_guns:.0f} tempo on readying and firing" in said(result)


def test_a_change_to_a_users_own_ship_is_named_and_outlasts_a_rerun(here):
    ships = {
        "La Belle \u00c9toile": {"base": "sloop", "shoot": 5},
        "Salt+Pepper": {"base": "sloop"},
    }
    sides = ("La Belle \u00c9toile:raker", "Salt+Pepper:brawler")
    result = wg.battle(*sides, ships=ships, set="a.shoot=4", battles=100, out="b.json")
    assert "With your changes: La Belle \u00c9toile has shoot 4 (not 5)." in said(result)
    assert "he Salt+Pepper" in said(result)
    assert "he La Belle" not in said(result)
    assert str(wg.rerun("b.json")) == str(result)


def test_a_ship_lost_to_its_own_broadsides_is_told_as_a_share_of_battles():
    result = wg.battle("sloop:berserker", "frigate:brawler", battles=2000)
    lost = result.records()["a_broadside_self_sunk"].mean()
    assert f"return fire, which takes it out in {lost:.0%} of battles." in " ".join(
        str(result).split()
    )
