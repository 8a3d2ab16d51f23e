"""A strategy's priority lists, as a policy."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import cast

from sim.core.arrays import Lanes, Mask, both, but, count, either, is_zero, some, total, when
from sim.core.places import Bits, those
from sim.core.policy import Amounts, Answer, Chosen, Legal, Options, Question, Ships, View
from sim.errors import InputError
from sim.scenario.house_rules.names import ACTION
from sim.scenario.strategy.lists import Rule, Strategy, read_rules

NOTHING, ANY_AMOUNT, NOBODY = "none", "random", "keep"


class Stuck(InputError):
    """A strategy has run into a situation that none of its rules covers."""


@cache
def _fallback(question: Question) -> tuple[Rule, ...]:
    return read_rules(question.key, question.fallback, question)


class Script:
    """For each question, the first rule that holds and can be followed decides.

    A system says what its strategies' words for amounts and for ships mean, in a subclass.
    """

    def __init__(
        self,
        strategy: Strategy,
        questions: Mapping[str, Question],
        last_resorts: Sequence[str] = (),
    ) -> None:
        self.strategy = strategy
        own = dict(strategy.lists)
        self.lists = {key: own.get(key, ()) + _fallback(each) for key, each in questions.items()}
        self._resorts = [Rule((each,)) for each in last_resorts]
        self.lists[ACTION] += tuple(self._resorts)

    def amount(self, option: str, rule: Rule, view: View) -> Lanes | None:
        """How much a rule asks for; None if the option takes no amount. 0 passes the rule over."""
        return None

    def pick(self, option: str, view: View, among: Bits) -> Bits:
        """The ship that an option means among these; 0 passes the rule over."""
        raise NotImplementedError(f"no strategy of this system picks a ship, as {option!r} would")

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        if isinstance(legal, Options):
            return cast(Answer, self._option(question, view, legal))
        if isinstance(legal, Amounts):
            spends = self.spends(question, view, legal.lanes)
            amounts = (
                when(lanes, view.draw(question, amount + 1) if any_up_to else amount)
                for lanes, amount, any_up_to in spends
            )
            return cast(Answer, total(*amounts))
        assert isinstance(legal, Ships)
        return cast(Answer, self._ship(question, view, legal))

    def offers(
        self, question: Question, view: View, legal: Options, notes: Chosen
    ) -> Iterator[tuple[Rule, dict[str, Mask]]]:
        """Each rule that decides some lanes, with the lanes where each of its options is open."""
        asked = legal.lanes
        for rule in self.lists[question.key]:
            if (holds := rule.applies(view)) is False or not some(applies := both(asked, holds)):
                continue
            open_: dict[str, Mask] = {}
            unpaid: Mask = False
            for option in rule.do:
                if (wanted := both(applies, legal.possible(option))) is False:
                    continue
                if question.extras and (amount := self.amount(option, rule, view)) is not None:
                    wanted = both(wanted, amount > 0)
                open_[option] = both(wanted, legal.affordable(option))
                unpaid = either(unpaid, but(wanted, open_[option]))
            decided = either(*open_.values())
            notes.unpaid = either(notes.unpaid, but(unpaid, decided))
            if some(decided):
                yield rule, open_
                if not some(asked := but(asked, decided)):
                    return

    def _option(self, question: Question, view: View, legal: Options) -> Chosen:
        chosen = Chosen({})
        options = chosen.options
        for rule, open_ in self.offers(question, view, legal, chosen):
            drawn = view.draw(question, total(*map(count, open_.values()))) if rule.do[1:] else None
            for option, lanes in open_.items():
                taken = lanes
                if drawn is not None:
                    taken, drawn = both(lanes, drawn == 0), drawn - count(lanes)
                    if not some(taken):
                        continue
                options[option] = either(options.get(option, False), taken)
                if any(rule is each for each in self._resorts):
                    chosen.last_resort = either(chosen.last_resort, taken)
                if question.extras and (amount := self.amount(option, rule, view)) is not None:
                    before = 0 if chosen.amount is None else chosen.amount
                    chosen.amount = total(before, when(taken, amount))
        if not question.fallback and some(stuck := but(legal.lanes, either(*options.values()))):
            raise self.stuck(question, view, stuck)
        return chosen

    def spends(
        self, question: Question, view: View, asked: Mask
    ) -> Iterator[tuple[Mask, Lanes, bool]]:
        """Where each rule decides, its amount, and whether that means any number up to it.

        Where none is given, the answer is 0.
        """
        for rule in self.lists[question.key]:
            if rule.do[0] == NOTHING and rule.when is None:
                return
            if (holds := rule.applies(view)) is False or not some(decided := both(asked, holds)):
                continue
            if (option := rule.do[0]) != NOTHING:
                amount = self.amount(option, rule, view)
                assert amount is not None
                if option != ANY_AMOUNT and not some(decided := both(decided, amount > 0)):
                    continue
                yield decided, amount, option == ANY_AMOUNT
            if not some(asked := but(asked, decided)):
                return

    def _ship(self, question: Question, view: View, legal: Ships) -> Bits:
        among, chosen, rules = legal.among, [], self.lists[question.key]
        for rule in rules:
            if rule.do[0] == NOBODY and rule.when is None:
                break
            fitting = those(among, rule.applies(view))
            if is_zero(fitting):
                continue
            if rule.do[0] != NOBODY:
                chosen.append(fitting := self.pick(rule.do[0], view, fitting))
            if rule is rules[-1] or not some((among := when(fitting == 0, among)) != 0):
                break
        return total(*chosen)

    def stuck(self, question: Question, view: View, lanes: Mask) -> Stuck:
        return Stuck(
            f"the strategy {self.strategy.name!r} has no legal action {view.describe(lanes)}. "
            f"End its {question.key} list with a rule that always applies."
        )
