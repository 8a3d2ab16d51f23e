"""Bad input exits 2 with one clear message, and users' files are read as they were meant."""

import re

import pytest

import weathergage as wg
from tests.helpers import cli, command, refused

pytestmark = pytest.mark.usefixtures("captains")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("battle slop galleon", "Did you mean 'sloop'?"),
        ("battle sloop:rakr galleon", "Did you mean 'raker'?"),
        ("battle sloop galleon --set max_round=3", "Did you mean 'max_rounds'?"),
        ("battle sloop galleon --set sloop.shot=3", "Did you mean 'shoot'?"),
        (
            "battle sloop galleon --set sloop.shoot=99",
            "sloop.shoot cannot be '99'. Allowed: a whole number from -10 to 20",
        ),
        ("battle sloop galleon --set a.marked_boxes=3", "Allowed: 1 to 2"),
        ("battle sloop galleon --set b.2.pilot=3", "Side b has ships 1 to 1"),
        ("battle sloop sloop --set sloop.start_upper_hand=true", "has one upper hand"),
        ("battle sloop galleon --set max_rounds", "KEY=VALUE"),
        ("battle sloop galleon -n 0", "battles cannot be 0"),
        ("battle sloop galleon --seed -1", "seed cannot be -1"),
        ("battle sloop galleon --precision 0.000001", "battles. The limit is 1,000,000,000"),
        ("battle sloop galleon --precision nan", "precision cannot be nan"),
        ("battle sloop galleon --ships nowhere.toml", "nowhere.toml: cannot read it"),
        ("battle sloop:gunner galleon", "belongs to the tempo system"),
        ("battle sloop galleon --set cost.ram=4", "belongs to the tempo system"),
        ("battle sloop galleon --system tempo --set sloop.pilot=4", "belongs to the fate system"),
        ("battle sloop galleon --system tempo --set max_invokes=4", "belongs to the fate system"),
        ("battle sloop:optimal galleon --system tempo", "belongs to the fate system"),
        ("battle 2xsloop/2xsloop galleon --system tempo", "formations"),
        ("battle 0xsloop galleon", "A count is at least 1"),
        ("battle sloop+ galleon", "Every + and / stands between two ships"),
        ("battle 3xsloop/frigate galleon", "at least 2 ships in each formation"),
        ("battle 2xsloop/frigate galleon", "up to 3 ships starts as one formation"),
        ("battle 999999999xsloop galleon", "at most 30"),
        ("battle 2xsloop:optimal galleon", "Sample it instead"),
        ("sweep sloop galleon --vary sloop.shoot=5..2", "reversed"),
        ("sweep sloop galleon --vary sloop.shoot=", "0 values"),
        ("sweep sloop galleon --vary frigate.shoot=1..2", "changes no ship"),
        (
            "sweep sloop galleon --vary max_rounds=1..1000 rake_bonus=0..9",
            "10,000 points. The limit is 2,500",
        ),
        ("tune sloop galleon --target 1.5", "target cannot be '1.5'"),
        ("tune sloop galleon --lock hull", "unknown thing to lock"),
        ("compare sloop galleon", "--variant"),
        ("compare sloop galleon --variant rake_bonsu", "Did you mean 'rake_bonus'?"),
    ],
)
def test_on_the_command_line(line, message):
    refused(line.split(), message)


@pytest.mark.parametrize(
    "condition",
    [
        "__import__('os').system('touch x')",
        "pilot.__class__",
        "[x for x in (1,)]",
        "9**9**9",
        "lambda: 1",
        "pilot / 0",
        "pilot >",
        "range",
        "range == 'near'",
        "margin > 0",
        "(" * 150 + "1" + ")" * 150 + "+" * 90,
    ],
)
def test_a_condition_that_is_not_allowed(here, condition):
    (here / "s.toml").write_text(f'[mine]\naction = [{{ when = "{condition}", do = "hold" }}]')
    refused(
        ["battle", "sloop:mine", "galleon", "--strategies", "s.toml"],
        "s.toml: [mine]: action, rule 1",
        "condition",
    )
    assert [path.name for path in here.iterdir()] == ["s.toml"]


@pytest.mark.parametrize(
    ("option", "name", "text", "expected"),
    [
        ("--rules", "r.toml", "flags = true\nmax_rounds = = 3", ["r.toml: line 2"]),
        ("--rules", "r.toml", "x = " + "[" * 5000, ["nests more than"]),
        ("--rules", "r.toml", "#" * 3_000_000, ["3,000,000 bytes"]),
        ("--rules", "r.toml", "format = 2", ["later weathergage"]),
        (
            "--rules",
            "r.toml",
            '[[modifier]]\nto = "rake"\nadd = 1\nwhen = "invokes > 0"',
            ["modifier 1", "unknown name 'invokes'"],
        ),
        ("--rules", "r.toml", "[charms.x]\ncost = { tempo = 1 }", ["belongs to the tempo system"]),
        (
            "--strategies",
            "s.toml",
            '[captain]\naction = "rake"',
            ["no legal action at long range without the upper hand"],
        ),
        ("--strategies", "s.toml", '[mine]\naction = "ram_bilge"', ["belongs to the tempo system"]),
        ("--strategies", "s.toml", '[x]\nbase = "y"\n[y]\nbase = "x"', ["circle"]),
        (
            "--ships",
            "s.toml",
            "[brig]\npilot = 2",
            ["[brig]", "no shoot, physique, boxes, consequences"],
        ),
        (
            "--ships",
            "s.toml",
            '[brig]\nbase = "sloop"\nweight = 2',
            ["belongs to the tempo system"],
        ),
        (
            "--ships",
            "s.csv",
            "name,base,shot\nbrig,sloop,3",
            ["row 1, column C", "Did you mean 'shoot'?"],
        ),
        (
            "--ships",
            "s.csv",
            "name,base\nbrig,sloop\n\nBRIG,frigate",
            ["row 4", "used already, at row 2"],
        ),
        (
            "--ships",
            "s.csv",
            "name,base,shoot\nbrig,sloop,2.5",
            ["row 2, column C (shoot)", "'2.5'"],
        ),
        ("--ships", "s.csv", "name,base,shoot\nbrig,sloop,Good (+4)", ["Good is +3"]),
        ("--ships", "s.csv", "name;base;cost\nbrig;sloop;1.200", ["thousands or a decimal"]),
        ("--ships", "s.csv", 'name,base,notes\nbrig,sloop,"oops\nketch,sloop,', ["never closed"]),
        ("--ships", "s.csv", "name,base,boxes,stress boxes\nbrig,sloop,1,2", ["second time"]),
        (
            "--ships",
            "s.csv",
            "name,base\n" + "".join(f"s{n},sloop\n" for n in range(501)),
            ["more than 500 ships"],
        ),
        ("--ships", "s.xlsx", "PK\x03\x04 broken", ["damaged"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_in_a_file(here, option, name, text, expected):
    (here / name).write_text(text)
    result = cli("battle", "sloop", "galleon", "-n", 10, option, name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(each in result.stderr.splitlines()[-1] for each in (name, *expected)), result.stderr


@pytest.mark.parametrize(
    ("charm", "message"),
    [
        ({"slot": "free", "cost": {"tempo": 2}, "me": {"tempo": 2}}, "could loop"),
        ({"cost": {"health": -1}}, "cost.health cannot be -1"),
    ],
)
def test_a_bad_charm(charm, message):
    with pytest.raises(wg.InputError, match=re.escape(message)):
        wg.battle("sloop", "sloop", system="tempo", rules={"charms": {"x": charm}})


@pytest.mark.parametrize(
    ("side", "label"),
    [
        ("la_belle-ÉTOILE:Raker", "La Belle Étoile:raker"),
        ("=1+1", "=1+1:captain"),
        ("2x4:b/c", "2x4:b/c:captain"),
        ("2x=1+1:raker", "2x=1+1:raker"),
    ],
)
def test_names(side, label):
    ships = {name: {"base": "sloop"} for name in ("La Belle Étoile", "=1+1", "2x4:b/c")}
    assert wg.battle(side, "sloop", ships=ships, battles=1).to_dict()["a"] == label


def test_set_wins_over_the_rules_file_and_a_place_over_its_class(here):
    (here / "r.toml").write_text("max_rounds = 5\nb.pilot = 0\n[sloop]\nshoot = 4")
    found = wg.battle(
        "sloop",
        "2xsloop",
        rules="r.toml",
        set=["b.2.pilot=4", "sloop.pilot=1", "max_rounds=2"],
        battles=1,
    ).to_dict()
    assert (
        found["rules"]["max_rounds"],
        [(ship["pilot"], ship["shoot"]) for ship in found["ships"]["b"]],
    ) == (2, [(1, 4), (4, 4)])


@pytest.mark.parametrize("name", ["sim", "analysis"])
def test_a_users_file_that_hides_our_package(here, name):
    (here / f"{name}.py").write_text("raise SystemExit('it ran')")
    result = command("ships")
    assert (result.returncode, f"{name}.py hides" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--scene", "blockade", "--scene", "fight"], "both 'blockade' and 'fight'"),
        (["-n", 5, "--battles=6"], "--battles takes one value"),
        (["--ships", "a.csv", "--ships", "b.csv"], "--ships takes one value"),
        (["--expert", "--no-expert"], "--expert and --no-expert are both given"),
    ],
)
def test_an_option_that_takes_one_value_is_refused_two(words, message):
    refused(["battle", "sloop", "galleon", *words], message)
