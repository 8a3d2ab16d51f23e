"""The search for opponents: a few battles each, with the starting weights in place of `expert`."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, permutations

from analysis.experiments.lab import Lab
from analysis.experiments.opponents import Lineup, Opponent, Stage, Staged, Tweak
from analysis.experiments.wishes import Figures, Wishes
from analysis.stats.summary import lasting, measure_of, measures, score_of, size_of
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.run.tally import Tally
from sim.spec.matchup import Matchup
from sim.spec.sides import MOST_SHIPS

GLANCE, CLOSE_LOOK = 500, 3000  # battles: for each candidate, and for those that might be confirmed
_FAMILIES = 24  # whose number of ships is looked for
_MIXED = 8
_LARGEST_CHANGE, _LARGEST_STEP = 3, 2  # in all, and to one stat
_PASSES, _DUELS = 3, 4  # of changing stats; and the further duels to try in each
_TRAINING = (0.25, 0.6)  # about what it adds to the logit of the score: in a duel, and in a fleet
_WITHIN_REACH = 0.45  # a miss that a few changes might make up
_EVEN = 0.7  # the score to look near, where none is wished


def figures_of(matchup: Matchup, tally: Tally, wishes: Wishes) -> Figures:
    system = matchup.system
    harm = [each for each in system.metrics(matchup)["a"] if each.key == system.harm]
    return Figures(
        score_of(matchup, tally)["value"],
        lasting(tally["rounds"][1:], *wishes.rounds or (1, matchup.rules.max_rounds))["value"],
        measure_of(measures(harm, "a", tally), system.harm)["value"] or 0.0,
        1 - sum(tally["outcomes"][: len(SIDES)]) / size_of(tally),
    )


def likeness(one: Opponent, other: Opponent) -> float:
    """What it costs a choice to have both. Two of one kind are never chosen."""
    ours, theirs = Counter(one.ships), Counter(other.ships)
    return (
        1.0 * (one.lineup == other.lineup)
        + 0.4 * (ours.keys() == theirs.keys())
        + 1.2 * (ours & theirs).total() / (ours | theirs).total()
        + 0.15 * (one.script == other.script)
    )


@dataclass
class Scout:
    lab: Lab
    stage: Stage
    wishes: Wishes
    play: Sequence[str]  # the only scripts to try, if any are named
    staged: dict[Opponent, Staged] = field(default_factory=dict)
    seen: dict[Opponent, Figures] = field(default_factory=dict)
    studied: set[Opponent] = field(default_factory=set)  # those that had a close look
    refusals: list[InputError] = field(default_factory=list)
    # How the confirmed figures differ from those seen here, as the real expert plays better.
    errors: dict[Opponent, list[float]] = field(default_factory=dict)

    def kinds(self, lineup: Lineup) -> list[Opponent]:
        """With each script that suits it; none if the scene does not permit it."""
        try:
            found = [Opponent(lineup, each) for each in self.play or self.stage.scripts(lineup)]
            self.staged |= {each: self.stage.staged(each) for each in found}
        except InputError as error:
            self.refusals.append(error)
            return []
        return found

    def look(self, opponents: Iterable[Opponent], closely: bool = False) -> None:
        """All on the same dice, which are not those that confirm them."""
        new = [
            each
            for each in dict.fromkeys(opponents)
            if each not in (self.studied if closely else self.seen)
        ]
        self.studied.update(new * closely)
        for each in (each for each in new if each not in self.staged):
            with contextlib.suppress(InputError):
                self.staged[each] = self.stage.staged(each)
        new = [each for each in new if each in self.staged]
        matchups = self.lab.experts.untaught([self.staged[each].matchup for each in new])
        lab = replace(
            self.lab,
            seed=(self.lab.seed + 1) % 2**63,
            battles=CLOSE_LOOK if closely else GLANCE,
            precision=None,
        )
        tallies = lab.doing(f"Trying opponents ({len({*self.seen, *new})} so far)").each(matchups)
        for each, matchup, tally in zip(new, matchups, tallies, strict=True):
            self.seen[each] = figures_of(matchup, tally, self.wishes)

    def expected(self, opponent: Opponent, seen: Figures | None = None) -> Figures:
        """Corrected by what was confirmed: of its own kind if any was, else of its size."""
        seen, fleet = seen or self.seen[opponent], len(opponent.ships) > 1
        errors = [e for o, e in self.errors.items() if o.kind == opponent.kind][-1:]
        errors = errors or [e for o, e in self.errors.items() if (len(o.ships) > 1) == fleet]
        means = [sum(each) / len(each) for each in zip(*errors, strict=True)]
        learns = not self.staged[opponent.kind].matchup.sides[0].strategy.scripted
        return seen.shifted(means or [_TRAINING[fleet] * learns, 0, 0, 0])

    def miss(self, found: Figures) -> float:
        return sum(self.wishes.misses(found, room=True).values())

    def cost(self, opponent: Opponent, found: Figures) -> float:
        """Meeting the wishes comes first. Then few changes, few ships and few draws."""
        beyond = self.wishes.misses(found)
        return (
            (2 * bool(beyond) + 10 * sum(beyond.values()) + 15 * self.miss(found))
            + 0.2 * opponent.size
            + 0.08 * len(opponent.ships) / len(self.staged[opponent.kind].matchup.sides[0].ships)
            + 0.2 * (len(opponent.ships) > 1)  # a fleet's odds are the less sure
            + 2 * found.draws
        )

    def choose(self, count: int, beside: Sequence[Opponent] = ()) -> list[Opponent]:
        """The best that are not yet confirmed, and unlike these and each other."""
        chosen = list(beside)
        costs = {o: self.cost(o, self.expected(o)) for o in self.seen if o not in self.errors}
        for _ in range(count):
            costs = {o: c for o, c in costs.items() if all(o.kind != e.kind for e in chosen)}
            if costs:
                chosen.append(
                    min(costs, key=lambda o: costs[o] + sum(likeness(o, e) for e in chosen))
                )
        return chosen[len(beside) :]

    def _too_easy(self, opponent: Opponent) -> bool:
        return self.seen[opponent].score > (_EVEN if self.wishes.win is None else self.wishes.win)

    def _count(self, families: Sequence[tuple[Opponent, str]], most: int) -> None:
        """For each opponent, the number of further ships of a class that brackets the score."""
        spans = dict.fromkeys(families, (0, most + 1))  # too few, and too many
        while spans:
            tried = {}
            for (base, name), (low, high) in spans.items():
                high = min(high, most - len(base.ships) + 1)
                if high - low > 1:
                    more = min(low + 1 + (low + len(base.ships)) // 3, (low + high) // 2)
                    tried[base, name] = (
                        more,
                        replace(base, lineup=lineup_of([*base.ships, *[name] * more])),
                    )
            self.look(each for _, each in tried.values())
            spans = {
                key: (more, spans[key][1]) if self._too_easy(each) else (spans[key][0], more)
                for key, (more, each) in tried.items()
                if each in self.seen
            }

    def singles(self, roster: Sequence[str]) -> list[Opponent]:
        return [each for name in roster for each in self.kinds(((name,),))]

    def muster(self, roster: Sequence[str], singles: Sequence[Opponent]) -> None:
        """Each class alone and in numbers, and then some fleets of two classes."""
        self.look(singles)
        if not self.stage.scenario.system.fleets:
            return
        party = len(self.stage.scenario.side(self.stage.a).ships)
        most = min(3 + 3 * party, MOST_SHIPS)
        # The strongest first, as they need the fewest ships.
        easy = sorted(filter(self._too_easy, singles), key=lambda each: self.seen[each].score)
        barred = [name for name in roster if all(each.ships != [name] for each in singles)]
        names = [*dict.fromkeys(each.ships[0] for each in easy), *barred][:_MIXED]
        pairs = [
            (kinds[number % len(kinds)], second)
            for number, (first, second) in enumerate(permutations(names, 2))
            if (kinds := self.kinds(lineup_of([first, second])))
        ][:_MIXED]
        self.look(each for each, _ in pairs)
        families = [(each, each.ships[0]) for each in easy[:_FAMILIES]]
        self._count([*families, *(each for each in pairs if self._too_easy(each[0]))], most)

    def _probes(self, kind: Opponent) -> dict[Tweak, Opponent]:
        return {each: replace(kind, steps=((each, 1),)) for each in self.stage.tweaks(kind)}

    def _guesses(self, kind: Opponent) -> Iterator[tuple[float, Opponent]]:
        """Every small change, with the cost that the effects of single steps up would give it."""
        base = self.seen[kind]
        effects = {
            t: self.seen[o].beyond(base) for t, o in self._probes(kind).items() if o in self.seen
        }
        moves = [(tweak, way) for tweak in effects for way in (1, -1)]
        for size in range(1, _LARGEST_CHANGE + 1):
            for some in combinations_with_replacement(moves, size):
                steps = {t: sum(way for u, way in some if u == t) for t, _ in some}
                if (
                    sum(map(abs, steps.values())) == size
                    and max(map(abs, steps.values())) <= _LARGEST_STEP
                ):
                    by = [sum(effects[t][n] * way for t, way in some) for n in range(len(base))]
                    guess = replace(kind, steps=tuple(steps.items()))
                    yield self.cost(guess, self.expected(kind, base.shifted(by))), guess

    def _promising(self, kind: Opponent, count: int) -> list[Opponent]:
        best = min(
            (
                self.cost(o, self.expected(o))
                for o in self.seen
                if o.kind == kind and o not in self.errors
            ),
            default=float("inf"),
        )
        found: list[Opponent] = []
        for cost, guess in sorted(self._guesses(kind), key=lambda each: each[0]):
            if len(found) == count or cost >= best:
                break
            if guess not in self.seen:
                with contextlib.suppress(InputError):
                    self.staged[guess] = self.stage.staged(guess)
                    found.append(guess)
        return found

    def _near_duels(self) -> list[Opponent]:
        """Those that are yet to have their stats changed. A duel costs little to try."""
        changed = {each.kind for each in self.seen if each.steps}
        duels = [o for o in self.seen if o.kind not in changed and self.staged[o].matchup.is_duel]
        misses = {each: self.miss(self.expected(each)) for each in duels}
        near = (each for each in duels if 0 < misses[each] < _WITHIN_REACH)
        return sorted(near, key=misses.__getitem__)[:_DUELS]

    def shortlist(self, wanted: int, beside: Sequence[Opponent]) -> list[Opponent]:
        """A glance flatters some, so each pick gets a close look before it counts."""
        while not set(chosen := self.choose(wanted, beside)) <= self.studied:
            self.look(chosen, closely=True)
        return chosen

    def refine(self, wanted: int, beside: Sequence[Opponent]) -> list[Opponent]:
        """Change the stats of the most promising kinds, until enough that are unlike fit."""
        for _ in range(_PASSES):
            chosen = self.shortlist(wanted, beside)
            unlike = all(likeness(*pair) < 1 for pair in permutations([*beside, *chosen], 2))
            if unlike and not any(self.miss(self.expected(each)) for each in chosen):
                return chosen
            others = self.choose(wanted + 1, beside)
            kinds = [each.kind for each in others if self.miss(self.expected(each))]
            kinds += [each for each in self._near_duels() if each not in kinds]
            self.look(each for kind in kinds for each in self._probes(kind).values())
            self.look(each for kind in kinds for each in self._promising(kind, 2))
        return self.shortlist(wanted, beside)


def lineup_of(names: Iterable[str]) -> Lineup:
    """One formation, in an order that does not depend on how it was put together."""
    return (tuple(sorted(names)),)
