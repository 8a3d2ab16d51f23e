"""The recorder behind `replay`: one battle's exchanges as data, and in words."""

from collections.abc import Sequence
from typing import Any

from sim.core.lanes import only
from sim.fate import resolution
from sim.fate.exchange import Exchange, Part, Roll
from sim.fate.setup import Tables
from sim.fate.switches import ATTACKS
from sim.fate.vessel import Situation, Vessel
from sim.system import SIDES, Event

_VERBS = {
    "rake": "rakes {}",
    "broadside": "fires a broadside at {}",
    "close": "tries to close with {}",
    "advantage": "seeks an advantage over {}",
    "escape": "tries to escape from {}",
    "flee": "tries to flee from {}",
    "hold": "holds",
    "concede": "concedes",
}


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


class Log:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.events: list[Event] = []

    def name(self, side: int, who: int) -> str:
        label = self.tables.matchup.sides[side].ship_label(self.tables.sheets[side].listed[who])
        return f"{label} ({SIDES[side]})"

    def of(self, vessel: Vessel) -> str:
        return self.name(vessel.sheets.side, only(vessel.who))

    def note(self, round_: int, kind: str, text: str, *details: str, **data: Any) -> None:
        self.events.append(
            {"round": round_, "kind": kind, **data, "text": text, "details": list(details)}
        )

    def begin(self, order: Sequence[tuple[int, int]], *more: str) -> None:
        names = [self.name(*each) for each in order]
        details = []
        for name, (side, who) in zip(names, order, strict=True):
            ship = self.tables.sheets[side].ships[who]
            extras = [
                f"{k.replace('_', ' ')} {v}"
                for k in ("guile", "nerve", "fate_points", "start_invokes")
                if (v := getattr(ship, k))
            ]
            extras += [f"marked box {box}" for box in ship.marked_boxes]
            extras += [f"filled consequence {slot}" for slot in ship.filled_consequences]
            extras += ["merchant"] * ship.merchant + ["upper hand"] * ship.start_upper_hand
            stats = [
                f"{k} {getattr(ship, k)}"
                for k in ("pilot", "shoot", "physique", "boxes", "consequences")
            ]
            details.append(f"{name}: {', '.join(stats + extras)}.")
        text = f"Range is {self.tables.rules.start_range}. Order of acting: {', '.join(names)}."
        self.note(0, "start", text, *details, *more, order=names)

    def turn(self, exchange: Exchange, lead: str = "", *after: str, **data: Any) -> None:
        actor, defender = exchange.actor, exchange.defender
        action = next(action for action, lanes in exchange.acts.items() if only(lanes))
        me, enemy = self.of(actor.vessel), self.of(defender.vessel)
        details = [f"{enemy} lets it go."] if only(exchange.let_go) else []
        if exchange.rolled:
            details += self._rolls(exchange, action) + self._results(exchange, action)
            data["margin"] = only(exchange.margin)
        if only(exchange.closes) or only(exchange.opens):
            details.append(f"Range is now {'close' if only(exchange.closes) else 'long'}.")
        text = f"{lead}{me} {_VERBS[action].format(enemy)}."
        self.note(
            exchange.at.round,
            "turn",
            text,
            *details,
            *after,
            side=SIDES[actor.vessel.sheets.side],
            ship=me,
            action=action,
            target=enemy,
            actor=self._state(actor),
            defender=self._state(defender),
            **data,
        )

    def _state(self, part: Part) -> dict[str, Any]:
        ship = part.vessel
        boxes, slots = self._slots(ship)
        return {
            "rolls": [
                {key: only(value) for key, value in vars(roll).items()} for roll in part.rolls
            ],
            "hit": only(part.hit),
            "taken_out": bool(only(part.sunk)),
            "marked_boxes": boxes,
            "filled_consequences": slots,
            "invokes": only(ship.bank),
            "fate_points": only(ship.fate),
            "upper_hand": only(ship.hand),
        }

    def _slots(self, vessel: Vessel) -> tuple[list[int], list[int]]:
        return self.tables.hulls.slots(vessel.sheets.ships[only(vessel.who)], only(vessel.hull))

    def _total(self, roll: Roll) -> int:
        return int(
            only(roll.skill) + only(roll.dice) + only(roll.invokes) * self.tables.rules.invoke_bonus
        )

    def _roll(self, part: Part, roll: Roll, skill: str) -> str:
        points = only(roll.fate_points)
        bonus = only(roll.skill) - only(part.before.fact(skill))
        terms = [
            f"{skill} {only(part.before.fact(skill))}",
            *[f"modifiers {bonus:+}"] * (bonus != 0),
        ]
        terms.append(f"dice {only(roll.dice):+}")
        for number, noun in ((only(roll.invokes) - points, "invoke"), (points, "fate point")):
            if number:
                terms.append(f"{plural(number, noun)} {number * self.tables.rules.invoke_bonus:+}")
        return f"{self.of(part.vessel)}: {', '.join(terms)} = {self._total(roll)}"

    def _rolls(self, exchange: Exchange, action: str) -> list[str]:
        actor, defender = exchange.actor, exchange.defender
        skills = ("shoot", "guard") if action in ATTACKS else ("pilot", "pilot")
        if action == "advantage":
            at = Situation(actor.before, defender.before, exchange.at.close, exchange.at.round)
            ways = [way for way in resolution.advantages(at) if only(way[4])]
            skills = max(ways, key=lambda way: only(way[2] - way[3]))[:2]
        margin, style = only(exchange.margin), self.tables.rules.style_margin
        verdict = (
            "a success with style"
            if margin >= style
            else "a success"
            if margin > 0
            else "a tie"
            if margin == 0
            else "a failure"
            if margin > -style
            else "a failure"
            if only(exchange.choices.pays_cost)
            else "held off"
        )
        lines = [
            f"{self._roll(actor, actor.rolls[0], skills[0])}.",
            f"{self._roll(defender, defender.rolls[0], skills[1])}.",
            f"Margin {margin:+}: {verdict}.",
        ]
        if action == "broadside":
            brace = self._roll(actor, actor.rolls[1], "physique")
            capped = ", capped for a merchant" * bool(only(defender.vessel.fact("merchant")))
            lines.append(f"Return fire of {only(exchange.returning)}{capped}, against {brace}.")
        return lines

    def _results(self, exchange: Exchange, action: str) -> list[str]:
        actor, defender, rules = exchange.actor, exchange.defender, self.tables.rules
        me, enemy, lines = self.of(actor.vessel), self.of(defender.vessel), []
        if action == "rake" and rules.rake_spends_upper_hand:
            lines.append(f"{me} gives up the upper hand.")
        if only(exchange.choices.pays_cost):
            lines.append(f"{me} succeeds at a cost.")
        lines += [self._hit(part) for part in (defender, actor) if only(part.hit)]
        for part in (actor, defender):
            name = self.of(part.vessel)
            if only(part.gains):
                lines.append(f"{name} gains the upper hand.")
            if earned := only(part.earned):
                lost = f", {only(part.lost)} lost to the cap" if only(part.lost) else ""
                lines.append(
                    f"{name} earns {plural(earned, 'invoke')}{lost} (bank: {only(part.vessel.bank)})."
                )
        if action == "close" and (
            only(exchange.award.defender_picks_range) or not only(exchange.margin)
        ):
            lines.append(f"{enemy} chooses {'close' if only(exchange.closes) else 'long'} range.")
        return lines + [f"{me} gets away."] * bool(only(exchange.award.flees))

    def _hit(self, part: Part) -> str:
        struck = f"{self.of(part.vessel)} takes {plural(only(part.hit), 'shift')}"
        if only(part.sunk):
            return f"{struck}, can absorb only {only(part.before.fact('can_absorb'))}, and is taken out."
        (old_boxes, old_slots), (boxes, slots) = self._slots(part.before), self._slots(part.vessel)
        step = self.tables.rules.consequence_step
        used = [f"box {box}" for box in boxes if box not in old_boxes]
        used += [f"consequence {s} (worth {s * step})" for s in slots if s not in old_slots]
        return f"{struck}: {' and '.join(used)}."
