"""The habits that each player aboard may be advised to have."""

from collections.abc import Iterator, Sequence

from sim.fate.play.setup import listed_ships, rules_of
from sim.fate.rules.crew import bit_of, columns_of, helping
from sim.fate.rules.questions import HELPED
from sim.fate.rules.ships import PERSONAL_SKILLS
from sim.scenario.encounters import Habit, Topic
from sim.scenario.matchup import Matchup
from sim.scenario.wording.words import capital, listed

_TO_HELP = {
    "shoot": {
        "at close range": "range == 'close'",
        "at close range with the upper hand": "range == 'close' and upper_hand",
    },
    "pilot": {
        "at long range": "range == 'long'",
        "at long range with the upper hand": "range == 'long' and upper_hand",
    },
}


def _habits(matchup: Matchup, who: str, skills: Sequence[str]) -> Iterator[Habit]:
    """`who` is the condition that picks the player out. Their help counts for these skills."""
    switches = rules_of(matchup)
    said = {
        "prepare": f"prepare (craft against {switches.prepare_difficulty})",
        "advantage": "create an advantage",
        "help": "help",
        **{move.key: f"take the action {move.title}" for move in matchup.house.supports},
    }

    def habit(usual: str, instead: str = "", words: str = "", when: str = "true") -> Habit:
        says, rules = said[usual], [{"when": who, "do": usual}]
        if instead:
            says = f"{words}, {said[instead]}. Otherwise {says}"
            rules.insert(0, {"when": f"{who} and {when}", "do": instead})
        return Habit(f"{capital(says)}.", {"support": rules})

    times = {words: when for skill in skills for words, when in _TO_HELP[skill].items()}
    if switches.stays_close:
        times = {"with the upper hand": "upper_hand"} if "shoot" in skills else {}
    times |= {"when the bank is full": "bank_full"} if skills else {}
    for usual in ("prepare", "advantage"):
        yield habit(usual)
        yield from (habit(usual, "help", *each) for each in times.items())
        yield from (habit(usual, m.key, "whenever you can") for m in matchup.house.supports)
    yield habit("prepare", "advantage", "while your ship lacks the upper hand", "not upper_hand")
    if skills:
        yield habit("help")
        yield habit("help", "advantage", "while your ship lacks the upper hand", "not upper_hand")


def players_of(matchup: Matchup, first_line: int) -> Iterator[Topic]:
    """A line for each of side a's. Those on different ships who are alike in every way share one."""
    ships, alike = listed_ships(matchup, 0), dict[tuple[str, tuple[str, ...]], list[str]]()
    for ship in dict.fromkeys(ships):
        columns = dict(columns_of(ship, rules_of(matchup)))
        for member, character in list(enumerate(ship.characters))[1:]:
            tests = [f"supports_left == {len(ship.characters) - member}"]
            tests += [
                f"character.{k} == {getattr(character, k)}" for k in PERSONAL_SKILLS if ships[1:]
            ]
            skills = tuple(each for each in HELPED if columns[helping(each)] & bit_of(member))
            alike.setdefault((" and ".join(tests), skills), []).append(character.name)
    line = first_line
    if ships[1:] and (firsts := [ship.characters[0].name for ship in ships if ship.characters]):
        says = "Take your ship's action, by the lines above."
        yield Topic(line, [Habit(says, {})], listed([*dict.fromkeys(firsts)]))
        line += 1
    for number, ((who, skills), names) in enumerate(alike.items(), line):
        yield Topic(number, list(_habits(matchup, who, skills)), listed([*dict.fromkeys(names)]))
