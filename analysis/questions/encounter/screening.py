"""The search for opponents: a few battles each, with the starting weights in place of `expert`."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import permutations

from analysis.experiments.lab import Lab
from analysis.questions.encounter.constraints import EncounterConstraints, Figures, figures_of
from analysis.questions.encounter.opponents import (
    Lineup,
    Opponent,
    Stage,
    Staged,
    Tweak,
    lineup_of,
    one_step_on,
    similarity,
    variations,
)
from analysis.stats.summary import score_of
from sim.errors import InputError

# Battles: for each candidate, and for those that might be confirmed.
SCREENING, CLOSE_LOOK = 500, 3000
_FAMILIES = 24  # whose number of ships is looked for
_JOINED, _JOINING = 4, 4  # for fleets of two classes: the lineups, and the classes that join them
_PASSES, _DUELS = 2, 4  # of changing stats; and the further duels to try in each
# About what the real expert adds to the logits of the figures. It takes its time, and wins more.
_TRAINING = ((0.65, -0.3, -0.3, 0, 0, 0), (0.75, -0.4, -0.5, 0, 0, 0))  # in a duel, and in a fleet
_CLEARLY = 0.1  # too easy or too hard, so that only changes the other way are tried
_WITHIN_REACH, _A_CHANGE_AWAY = 0.45, 0.02  # a miss that a few changes might make up, and one will
_SAME_SHIPS, _UNTIL = 5.0, 5  # what two picks of one lineup also cost, until so many are confirmed
_NO_HARDER, _FOREGONE = 0.01, 0.97  # a fall in the score that is none; a score that hides any
_WEIGHED = 24  # opponents at a time, against which the party also plays carelessly
_EVEN = 0.7  # the score to look near, where none is wished


@dataclass
class Screener:
    lab: Lab
    stage: Stage
    wishes: EncounterConstraints
    play: Sequence[str]  # the only scripts to try, if any are named
    settled: bool  # the opponent's ships are given, so only changes can help
    breadth: int  # the kinds of duel whose every small change is tried
    unmustered: Sequence[str] = ()  # the classes that fleets are yet to be made of
    staged: dict[Opponent, Staged] = field(default_factory=dict)
    seen: dict[Opponent, Figures] = field(default_factory=dict)
    studied: set[Opponent] = field(default_factory=set)  # those that had a close look
    swept: set[Opponent] = field(default_factory=set)  # kinds with no change left to try
    refusals: list[InputError] = field(default_factory=list)
    # How the confirmed figures differ from those seen here, as the real expert plays better.
    errors: dict[Opponent, list[float]] = field(default_factory=dict)
    careless: dict[Opponent, float] = field(default_factory=dict)  # the party's score then
    _expected: dict[tuple[Opponent, Figures], Figures] = field(default_factory=dict)

    @property
    def _fussy(self) -> bool:
        """About having other ships in each pick. After some misses, another script will do."""
        return len(self.errors) < _UNTIL

    def kinds(self, lineup: Lineup) -> list[Opponent]:
        """With each script that suits it; none if the scene does not permit it."""
        try:
            found = [Opponent(lineup, each) for each in self.play or self.stage.scripts(lineup)]
            self.staged |= {each: self.stage.staged(each) for each in found}
        except InputError as error:
            self.refusals.append(error)
            return []
        return found

    def require(self, first: Sequence[Opponent]) -> None:
        """Raises InputError if the search has no opponent to begin with."""
        if not first:
            why = InputError("no script suits it. Name one with --play.")
            raise self.refusals[0] if self.refusals else why

    def _lab_for(self, battles: int) -> Lab:
        """All are seen on the same dice, which are not those that confirm them."""
        return replace(self.lab, seed=(self.lab.seed + 1) % 2**63, battles=battles, precision=None)

    def _weigh_skill(self) -> None:
        """For the best of those that may meet the wishes: how does a careless party fare?"""
        hopeful = (
            o
            for o in self.seen
            if o not in self.careless and not self.wishes.miss(self.expected(o))
        )
        new = sorted(hopeful, key=lambda each: self.cost(each, self.expected(each)))[:_WEIGHED]
        matchups = [
            m.with_strategy(m.careless(0), 0) for m in (self.staged[o].matchup for o in new)
        ]
        tallies = (
            self._lab_for(SCREENING).doing("Trying careless play").each(matchups, counted=False)
        )
        for each, matchup, tally in zip(new, matchups, tallies, strict=True):
            self.careless[each] = score_of(matchup, tally)["value"]

    def look(self, opponents: Iterable[Opponent], closely: bool = False) -> None:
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
        matchups = self.lab.experts.pretrained([self.staged[each].matchup for each in new])
        lab = self._lab_for(CLOSE_LOOK if closely else SCREENING)
        tallies = lab.doing(f"Trying opponents ({len({*self.seen, *new})} so far)").each(matchups)
        for each, matchup, tally in zip(new, matchups, tallies, strict=True):
            self.seen[each] = figures_of(matchup, tally, self.wishes)

    def correct(self, opponent: Opponent, confirmed: Figures) -> None:
        self.errors[opponent] = confirmed.beyond(self.seen[opponent])
        self._expected.clear()

    def expected(self, opponent: Opponent) -> Figures:
        if (key := (opponent, self.seen[opponent])) not in self._expected:
            self._expected[key] = self._corrected(*key)
        return self._expected[key]

    def _corrected(self, opponent: Opponent, seen: Figures) -> Figures:
        """By what was confirmed: of its own kind if any was, and else in part."""
        fleet = len(opponent.ships) > 1
        own = self.stage.own.strategy
        learns = (not own.scripted) if own.skill is None else own.skill
        alike = {o: e for o, e in self.errors.items() if (len(o.ships) > 1) == fleet}
        errors = [e for o, e in alike.items() if o.kind == opponent.kind] or [
            [each * learns for each in _TRAINING[fleet]],
            *[*alike.values()] * (1 if fleet else 3),  # one party's duels err much alike
            *(e for o, e in alike.items() if o.script == opponent.script),
        ]
        return seen.shifted([sum(each) / len(each) for each in zip(*errors, strict=True)])

    def miss(self, found: Figures) -> float:
        return self.wishes.miss(found, room=True)

    def cost(self, opponent: Opponent, found: Figures) -> float:
        """Meeting the wishes comes first.

        Then the scene should end in its own way, hang little on skill, and have few changes, ships
        and draws, and no self-harm.
        """
        hangs = max(found.score - self.careless.get(opponent, 0), 0) * self.stage.own.strategy.slips
        beyond = self.wishes.miss(found)
        return (
            (6 * bool(beyond) + 10 * beyond + 15 * self.miss(found))
            + 0.2 * opponent.size
            + 0.3 * len(opponent.ships) / len(self.stage.own.ships)
            + 0.2 * (len(opponent.ships) > 1)  # a fleet's odds are the less sure
            + 2 * (found.draws + found.folly)
            + 6 * found.astray
            + 2.5 * hangs
        )

    def choose(self, count: int, beside: Sequence[Opponent] = ()) -> list[Opponent]:
        """The best that are not yet confirmed, and unlike these and each other."""
        chosen = list(beside)
        costs = {o: self.cost(o, self.expected(o)) for o in self.seen if o not in self.errors}
        same = _SAME_SHIPS * self._fussy
        for _ in range(count):
            alike = {
                kind: sum(similarity(kind, o) + same * (kind.lineup == o.lineup) for o in chosen)
                for kind in {each.kind for each in costs} - {each.kind for each in chosen}
            }
            totals = {o: cost + alike[o.kind] for o, cost in costs.items() if o.kind in alike}
            if totals:
                chosen.append(min(totals, key=totals.__getitem__))
        return chosen[len(beside) :]

    def _too_easy(self, opponent: Opponent) -> bool:
        return self.expected(opponent).score > (
            _EVEN if self.wishes.win is None else self.wishes.win
        )

    def _count(self, families: Sequence[tuple[Opponent, str]], most: int) -> None:
        """For each opponent, the number of further ships of a class that brackets the score."""
        spans = dict.fromkeys(families, (0, most + 1))  # too few, and too many
        last = {family: self.seen[family[0]].score for family in families}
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
            before, spans = spans, {}
            for family, (more, each) in tried.items():
                if each not in self.seen:
                    continue
                if not self._too_easy(each):
                    spans[family] = before[family][0], more
                    continue
                was, last[family] = last[family], self.seen[each].score
                # In some scenes, such as a blockade, more ships are no harder to beat.
                if was > _FOREGONE or was - last[family] > _NO_HARDER:
                    spans[family] = more, before[family][1]

    def smallest(self, roster: Sequence[str], fewest: int = 1) -> list[Opponent]:
        """The core, with as many of each class as it takes to have `fewest` ships."""
        core = self.stage.core
        lineups = (lineup_of([*core, *[name] * (fewest - len(core))]) for name in roster)
        return [each for lineup in dict.fromkeys(lineups) for each in self.kinds(lineup)]

    def _muster(self) -> None:
        """Each class in numbers, and then some fleets of two classes. Once, as fleets are slow."""
        roster, self.unmustered = self.unmustered, ()
        if not (roster and self.stage.scenario.system.fleets):
            return
        singles = [each for each in self.seen if not each.steps]
        party, given = len(self.stage.own.ships), min(len(each.ships) for each in singles) - 1
        most = min(2 + 3 * party + given, self.stage.scenario.system.most_ships)
        # The strongest first, as they need the fewest ships.
        easy = sorted(filter(self._too_easy, singles), key=lambda each: self.seen[each].score)
        more = [(o, name) for o in easy for name in (roster if self.stage.core else o.ships[:1])]
        self._count(more[:_FAMILIES], most)
        if self.stage.core:  # these are mixed already
            return
        # One more ship, of another class, is a finer step than one more of the same.
        barred = [name for name in roster if all(name not in each.ships for each in singles)]
        joining = [*dict.fromkeys(each.ships[0] for each in easy), *barred][:_JOINING]
        most = min(
            most, 1 + 2 * party + given + len(barred)
        )  # a large mixed fleet is slow, and misjudged
        short = [o for o in self.seen if self._too_easy(o) and len(o.ships) < most and not o.steps]
        bases: dict[Lineup, Opponent] = {}
        for each in sorted(short, key=lambda each: self.cost(each, self.expected(each))):
            bases.setdefault(each.lineup, each)
        self._count(
            [
                (each, name)
                for each in list(bases.values())[:_JOINED]
                for name in joining
                if name != each.commonest
            ],
            most,
        )

    def _probes(self, kind: Opponent) -> dict[Tweak, Opponent]:
        return {
            each: replace(kind, steps=((each, 1),))
            for each in self.stage.tweaks(kind, self.settled)
        }

    def _guesses(self, kind: Opponent) -> Iterator[tuple[float, Opponent]]:
        """Every small change, with the cost that the effects of single steps up would give it."""
        base = self.seen[kind]
        effects = {
            t: self.seen[o].beyond(base) for t, o in self._probes(kind).items() if o in self.seen
        }
        for guess in variations(kind, list(effects)):
            by = [sum(effects[t][n] * steps for t, steps in guess.steps) for n in range(len(base))]
            yield self.cost(guess, self._corrected(kind, base.shifted(by))), guess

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

    def _further(self, opponent: Opponent) -> Iterator[Opponent]:
        """One more step. Far from where they were measured, the effects no longer add up."""
        tweaks, way = self.stage.tweaks(opponent, self.settled), 2 * self._too_easy(opponent) - 1
        if opponent.steps:
            yield from one_step_on(opponent, tweaks, way)
        if opponent.kind in self.swept:  # which cost little, so a step may be traded for another
            for back in one_step_on(opponent, tweaks, -way):
                for once in one_step_on(back, tweaks, way):
                    yield from (once, *one_step_on(once, tweaks, way))

    def _near_duels(self) -> list[Opponent]:
        """Those that are yet to have their stats changed. A duel costs little to try."""
        changed = {each.kind for each in self.seen if each.steps}
        duels = [o for o in self.seen if o.kind not in changed and self.staged[o].matchup.is_duel]
        misses = {each: self.miss(self.expected(each)) for each in duels}
        near = (each for each in duels if 0 < misses[each] < _WITHIN_REACH)
        return sorted(near, key=misses.__getitem__)[:_DUELS]

    def _sweep(self) -> None:
        """Duels that share an engine cost so little that every small change can be played."""
        system, aim = self.stage.scenario.system, self.wishes.win
        changed = {each.kind for each in self.seen if each.steps}
        kinds = [
            each
            for each in self.seen
            if each.kind not in changed
            and system.kind_of(self.staged[each].matchup)
            and self.miss(self.expected(each))
        ]
        kinds.sort(key=lambda each: abs(self.expected(each).score - (aim or _EVEN)))

        def changes(kind: Opponent) -> Iterator[Opponent]:
            gap = 0.0 if aim is None else self.expected(kind).score - aim
            for each in variations(kind, self.stage.tweaks(kind, self.settled)):
                if abs(gap) < _CLEARLY or gap * sum(steps for _, steps in each.steps) > 0:
                    yield each

        del kinds[self.breadth - len(self.swept) :]
        self.look(each for kind in kinds for each in changes(kind))
        self.swept.update(kinds)

    def _best_swept(self, beside: Sequence[Opponent]) -> list[Opponent]:
        """Of each kind, for the few that come nearest."""
        kinds, best = self.swept - {each.kind for each in beside}, dict[Opponent, Opponent]()
        own = (each for each in self.seen if each.kind in kinds)
        for each in sorted(own, key=lambda each: self.miss(self.expected(each))):
            best.setdefault(each.kind, each)
        return list(best.values())[:_DUELS]

    def shortlist(self, wanted: int, beside: Sequence[Opponent]) -> list[Opponent]:
        """A glance flatters some, so each pick gets a close look before it counts."""
        if self.stage.own.strategy.slips:
            self._weigh_skill()
        while not set(chosen := self.choose(wanted, beside)) <= self.studied:
            self.look(chosen, closely=True)
        return chosen

    def refine(self, wanted: int, beside: Sequence[Opponent]) -> list[Opponent]:
        """Widen the search, the cheapest way first, until enough that are unlike fit."""
        change: Callable[[], None] = partial(self._change, wanted, beside)
        for step in [self._sweep, self._muster] + [change] * _PASSES:
            chosen = self.shortlist(wanted, beside)
            unlike = all(similarity(*pair) < 1 for pair in permutations([*beside, *chosen], 2))
            if len(chosen) == wanted and (unlike or not self._fussy):
                expected = list(map(self.expected, chosen))
                if not any(map(self.miss, expected)):
                    return chosen
                # Fleets are slow to try, and a change can make up what these lack.
                if step == self._muster and max(map(self.wishes.miss, expected)) < _A_CHANGE_AWAY:
                    continue
            step()
        return self.shortlist(wanted, beside)

    def _change(self, wanted: int, beside: Sequence[Opponent]) -> None:
        others = self.choose(wanted + bool(self.errors), beside)
        kinds = [each.kind for each in others if self.miss(self.expected(each))]
        kinds += [each for each in self._near_duels() if each not in kinds]
        kinds = [each for each in kinds if each not in self.swept]
        self.look(each for kind in kinds for each in self._probes(kind).values())
        self.look(each for kind in kinds for each in self._promising(kind, 2))
        far = [o for o in self.choose(wanted, beside) if self.wishes.misses(self.expected(o))]
        far += self._best_swept(beside)
        far += [o for o in self.errors if all(o.kind != each.kind for each in beside)]
        self.look(each for opponent in far for each in self._further(opponent))
