"""The recorder behind `replay`: one battle's exchanges as data, and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

from sim.core.arrays import only
from sim.core.driver import SIDES, Carried
from sim.fate.play import contests
from sim.fate.play.effects import Change, Firing
from sim.fate.play.exchange import Exchange, Part, Spending
from sim.fate.play.roster import Entry
from sim.fate.play.setup import Setup
from sim.fate.play.status import as_carried
from sim.fate.play.vessel import Vessel
from sim.fate.rules.actions import ACTIONS, ATTACKS, PREPARE, SUPPORT
from sim.fate.rules.crew import bit_of, own
from sim.scenario.settings.fields import written
from sim.scenario.voyage.parts import TRACK
from sim.scenario.wording.characters import told
from sim.scenario.wording.words import listed, plural, spaced
from sim.system import Event, event


class Skill(NamedTuple):
    name: str | int  # or the number that is rolled in its place
    value: int  # with every bonus
    member: int = 0  # the supporter who rolls it
    helpers: Sequence[str] = ()


def _told(text: str, enemy: str) -> str:
    """The text may be a user's, so it is never a format."""
    said = text.replace("{enemy}", "{}").replace("{}", enemy)
    return said if said.endswith((".", "!", "?")) else f"{said}."


def _printed(ship: Vessel, skill: str, member: int) -> int:
    """Without modifiers."""
    names = ("pilot", "physique") if skill == "guard" else (skill,)
    return max(only(ship.sheet[own(member, each)]) for each in names)


class Recorder:
    def __init__(self, setup: Setup, events: list[Event]) -> None:
        self.setup, self.events = setup, events

    def name(self, side: int, who: int) -> str:
        index = self.setup.rosters[side].entries[who].listed
        return f"{self.setup.matchup.sides[side].ship_label(index)} ({SIDES[side]})"

    def of(self, ship: Vessel) -> str:
        return self.name(ship.sheet.roster.side, only(ship.station.who))

    @staticmethod
    def _entry(ship: Vessel) -> Entry:
        return ship.sheet.roster.entries[only(ship.station.who)]

    def _carries(self, side: int) -> bool:
        return not side and self.setup.matchup.carries_in is not None

    def note(self, round_: int, kind: str, text: str, *details: str, **data: object) -> None:
        self.events.append(event(round_, kind, text, details, **data))

    def begin(self, order: Sequence[tuple[int, int]], sides: Sequence[Carried], *more: str) -> None:
        names = [self.name(*each) for each in order]
        details = []
        for name, (side, who) in zip(names, order, strict=True):
            entry, carried = self.setup.rosters[side].entries[who], sides[side]
            ship = (
                as_carried(entry.ship, carried, entry.listed) if self._carries(side) else entry.ship
            )
            extras = [
                f"{k.replace('_', ' ')} {v}"
                for k in ("guile", "nerve", "weapon", "armour", "fate_points", "start_invokes")
                if (v := getattr(ship, k))
            ]
            extras += [f"marked box {box}" for box in ship.marked_boxes]
            extras += [f"filled consequence {slot}" for slot in ship.filled_consequences]
            columns = dict(entry.house)
            for key in (key for key in carried if key.startswith(TRACK)):
                columns[f"start {key.removeprefix(TRACK)}"] = int(carried[key][entry.listed, 0])
            tracks = (each for each in self.setup.track_tops if columns[f"most {each}"])
            extras += [f"{spaced(each)} {columns[f'start {each}']}" for each in tracks]
            extras += ["merchant"] * ship.merchant + ["upper hand"] * ship.start_upper_hand
            stats = [
                f"{k} {written(getattr(ship, k))}"
                for k in ("pilot", "shoot", "physique", "boxes", "consequences")
            ]
            details.append(f"{name}: {', '.join(stats + extras)}.")
            details += [f"Aboard {name}: {told(each)}." for each in ship.characters]
        text = f"Range is {self.setup.rules.start_range}. Order of acting: {', '.join(names)}."
        self.note(0, "start", text, *details, *more, order=names)

    def turn(self, exchange: Exchange, lead: str = "", *after: str, **data: object) -> None:
        actor, defender = exchange.actor, exchange.defender
        action = next(action for action, lanes in exchange.actions.items() if only(lanes))
        me, enemy = self.of(actor.ship), self.of(defender.ship)
        skills = self._skills(exchange, action) if exchange.rolled else ([], [])
        details = [f"{enemy} lets it go."] if only(exchange.allowed) else []
        details += [f"{enemy} concedes before the roll."] if only(exchange.yields) else []
        if exchange.rolled:
            details += self._rolls(exchange, action, skills) + self._results(exchange, action)
            data["margin"] = only(exchange.margin)
        if only(exchange.award.closes) or only(exchange.award.opens):
            details.append(f"Range is now {'close' if only(exchange.award.closes) else 'long'}.")
        member, sequence, who = exchange.at.moment.member, self.setup.sequence, me
        text = _told(sequence.table[action].told, enemy)
        if aboard := self._entry(actor.ship).ship.characters:
            data["character"] = aboard[member].name
            who = f"{aboard[member].name}, {'aboard' if member else 'for'} {me},"
        if member:
            action = next(key for key, each in sequence.supports.items() if each.name == action)
        text = f"{lead * (not member)}{who} {text}"
        self.note(
            exchange.at.moment.round,
            SUPPORT if member else "turn",
            text,
            *details,
            *after,
            side=SIDES[actor.ship.sheet.roster.side],
            ship=me,
            action=action,
            target=enemy,
            actor=self._state(actor, skills[0]),
            defender=self._state(defender, skills[1]),
            **data,
        )

    def _skills(self, exchange: Exchange, action: str) -> tuple[list[Skill], list[Skill]]:
        """What the actor and the defender rolled, in the order of their rolls."""
        at = exchange.at
        ways = [way for way in contests.ways(action, at) if only(way[3])]
        names = max(ways, key=lambda way: only(way[1] - way[2]))[0]
        mine, lead = (only(each) for each in contests.contest(action, at))
        exposed = action in ATTACKS and ATTACKS[action].return_fire
        brace = [Skill("physique", only(contests.brace(at)))] * exposed
        aboard, helpers = self._entry(at.me).ship.characters, only(exchange.helpers)
        helped = [e.name for n, e in enumerate(aboard) if n and helpers & bit_of(n)]
        return (
            [Skill(names[0], mine, at.moment.member, helped), *brace],
            [Skill(names[1], mine - lead)],
        )

    def firing(self, firing: Firing) -> None:
        """A new action's effects join its turn. A trigger that does nothing at all is left out."""
        step, at = firing.step, firing.at
        me, enemy = self.of(at.me), self.of(at.enemy)
        lines = [line for change in firing.changes for line in self._changed(change)]
        now = firing.pair.facing()
        states = {"actor": self._standing(now.me), "defender": self._standing(now.enemy)}
        if not step.is_trigger:
            turn = cast(dict[str, Any], self.events[-1])
            turn["details"] += lines or (["Nothing comes of it."] if step.move.then else [])
            for key, state in states.items():
                turn[key] |= state
            for change in firing.changes:
                turn["defender" if change.who else "actor"]["hit"] = only(change.part.hit)
        elif lines or step.roll:
            move, data = step.move, {"margin": only(firing.margin)} if step.roll else {}
            self.note(
                at.moment.round,
                "trigger",
                f"{move.name}: {me} {_told(move.says, enemy)}"
                if move.says
                else f"{move.name}: {me}.",
                *self._trigger_rolls(firing),
                *lines or ["Nothing comes of it."],
                side=SIDES[at.me.sheet.roster.side],
                ship=me,
                rule=move.key,
                target=enemy,
                **states,
                **data,
            )

    def _trigger_rolls(self, firing: Firing) -> Iterator[str]:
        if roll := firing.step.roll:
            views = (firing.at, firing.at.turned())
            for n, (at, name) in enumerate(zip(views, roll.skills[0], strict=True)):
                rolls = [Spending(firing.dice[n], 0, 0)] * (roll.opposed or not n)
                part = Part(at.me, at.me, rolls)
                yield self._first_roll(part, Skill(name, only(at.skill(name))))
            yield f"Margin {only(firing.margin):+}."

    def _changed(self, change: Change) -> Iterator[str]:
        part = change.part
        before, ship, name = part.before, part.ship, self.of(part.ship)
        for key, now in ship.tracks.items():
            if only(now) != (was := only(before.tracks[key])):
                yield f"{name}: {spaced(key)} goes from {was} to {only(now)}."
        if drained := only(change.drained):
            yield f"{name} loses {plural(drained, 'invoke')} (bank: {only(ship.bank)})."
        struck = before.absorb(part.hit)[0]
        if only(part.hit):
            yield self._hit(replace(part, ship=struck))
        if cleared := [box for box in self._slots(struck)[0] if box not in self._slots(ship)[0]]:
            yield f"{name} clears {' and '.join(f'box {each}' for each in cleared)}."
        yield from (*self._earnings(part), *self._earnings(change.other))
        if only(change.departure) and not only(part.sunk):
            yield f"{name} is out of the battle, afloat."
        elif only(before.upper_hand) and not (only(ship.upper_hand) or only(part.sunk)):
            yield f"{name} loses the upper hand."

    def _state(self, part: Part, skills: list[Skill]) -> dict[str, object]:
        return {
            "rolls": [
                {
                    "skill": skill.value,
                    "dice": only(roll.dice),
                    "invokes": only(roll.invokes),
                    "fate_points": only(roll.fate_points),
                    **({"first_dice": only(roll.first_dice)} if only(roll.rerolled) else {}),
                }
                for roll, skill in zip(part.rolls, skills, strict=False)
            ],
            "hit": only(part.hit),
            **self._standing(part.ship),
        }

    def _standing(self, ship: Vessel) -> dict[str, object]:
        boxes, slots = self._slots(ship)
        tracks = {key: only(each) for key, each in ship.tracks.items()}
        return {
            "taken_out": not only(ship.afloat),
            "marked_boxes": boxes,
            "filled_consequences": slots,
            "invokes": only(ship.bank),
            "fate_points": only(ship.fate),
            "upper_hand": bool(only(ship.upper_hand)),
            **({"tracks": tracks} if tracks else {}),
        }

    def _slots(self, ship: Vessel) -> tuple[list[int], list[int]]:
        return self.setup.hulls.slots(self._entry(ship).ship, only(ship.hull))

    def _roll(self, part: Part, roll: Spending, skill: Skill) -> str:
        (name, value, member, helpers), bonus = skill, self.setup.rules.invoke_bonus
        printed = name if isinstance(name, int) else _printed(part.before, name, member)
        dice, invokes, points = only(roll.dice), only(roll.invokes), only(roll.fate_points)
        terms = [f"{name if isinstance(name, str) else 'rating'} {printed}"]
        if modifiers := value - printed - len(helpers):
            terms.append(f"modifiers {modifiers:+}")
        terms += [f"help from {listed(helpers)} {len(helpers):+}"] if helpers else []
        if only(roll.rerolled):
            paid = points > invokes  # fate points come last, so all that followed were such too
            price, points = "a fate point" if paid else "an invoke", points - paid
            terms.append(f"dice {only(roll.first_dice):+} rerolled for {price} to {dice:+}")
        else:
            terms.append(f"dice {dice:+}")
        for number, noun in ((invokes - points, "invoke"), (points, "fate point")):
            if number:
                terms.append(f"{plural(number, noun)} {number * bonus:+}")
        who = self._entry(part.ship).ship.characters[member].name if member else self.of(part.ship)
        return f"{who}: {', '.join(terms)} = {value + dice + invokes * bonus}"

    def _first_roll(self, part: Part, skill: Skill) -> str:
        return (
            f"{self._roll(part, part.rolls[0], skill)}."
            if part.rolls
            else f"Difficulty {skill.value}."
        )

    def _rolls(
        self, exchange: Exchange, action: str, skills: tuple[list[Skill], list[Skill]]
    ) -> list[str]:
        actor, defender = exchange.actor, exchange.defender
        margin, style = only(exchange.margin), self.setup.rules.style_margin
        verdict = (
            "a success with style"
            if margin >= style
            else "a success"
            if margin > 0
            else "a tie"
            if margin == 0
            else "a failure"
            if margin > -style or not defender.rolls
            else "a failure"
            if only(exchange.award.at_a_cost)
            else "held off"
        )
        lines = [
            self._first_roll(actor, skills[0][0]),
            self._first_roll(defender, skills[1][0]),
            f"Margin {margin:+}{f': {verdict}' * (action in (*ACTIONS, PREPARE.name))}.",
        ]
        if actor.rolls[1:]:
            brace = self._roll(actor, actor.rolls[1], skills[0][1])
            capped = ", capped for a merchant" if only(defender.ship.merchant) else ""
            lines.append(f"Return fire of {only(exchange.returning)}{capped}, against {brace}.")
        return lines

    def _results(self, exchange: Exchange, action: str) -> list[str]:
        actor, defender, rules = exchange.actor, exchange.defender, self.setup.rules
        me, enemy, lines = self.of(actor.ship), self.of(defender.ship), []
        if action in ATTACKS and ATTACKS[action].spends_upper_hand(rules):
            lines.append(f"{me} gives up the upper hand.")
        if only(exchange.award.at_a_cost):
            lines.append(f"{me} succeeds at a cost.")
        if action in ATTACKS and only(exchange.margin) >= 0:
            lines += self._arms(actor.ship, defender.ship)
        lines += [self._hit(defender)] if only(defender.hit) else []
        lines += (
            [*self._arms(defender.ship, actor.ship), self._hit(actor)] if only(actor.hit) else []
        )
        lines += (*self._earnings(actor), *self._earnings(defender))
        if "range" in exchange.asked:
            lines.append(
                f"{enemy} chooses {'close' if only(exchange.award.closes) else 'long'} range."
            )
        return lines + ([f"{me} gets away."] if only(exchange.award.flees) else [])

    def _arms(self, striker: Vessel, struck: Vessel) -> list[str]:
        return [
            f"The {key} of {self.of(ship)} {verb} {number}."
            for ship, key, verb in ((striker, "weapon", "adds"), (struck, "armour", "takes off"))
            if (number := only(ship.sheet[key]))
        ]

    def _earnings(self, part: Part) -> Iterator[str]:
        name = self.of(part.ship)
        if only(part.gains):
            yield f"{name} gains the upper hand."
        if earned := only(part.earned):
            lost = f", {only(part.lost)} lost to the cap" if only(part.lost) else ""
            yield f"{name} earns {plural(earned, 'invoke')}{lost} (bank: {only(part.ship.bank)})."

    def _hit(self, part: Part) -> str:
        struck = f"{self.of(part.ship)} takes {plural(only(part.hit), 'shift')}"
        if only(part.sunk):
            return f"{struck}, can absorb only {only(part.before.hull_fact('can_absorb'))}, and is taken out."
        (old_boxes, old_slots), (boxes, slots) = self._slots(part.before), self._slots(part.ship)
        worths = self._entry(part.ship).ship.slots_at(self.setup.rules.consequence_step)
        used = [f"box {box}" for box in boxes if box not in old_boxes]
        used += [f"consequence {s} (worth {worths[s - 1]})" for s in slots if s not in old_slots]
        return f"{struck}: {' and '.join(used)}."
