"""The tempo rules for one battle."""

import math
from collections import Counter
from types import SimpleNamespace

import numpy as np

from sim.core.dice import D10, TurnDice, battle_keys
from sim.tempo.play.step import FIRST_ROUT_CHECK, STEPS
from sim.tempo.rules.questions import QUESTIONS, USES
from tests.reference import scene
from tests.reference.script import Names, decide, rules_of, value


class Range(int):
    """Compares with a band's name as well as with its number."""

    def __eq__(self, other):
        return int(self) == (
            ("close", "short", "medium", "long", "extreme").index(other)
            if isinstance(other, str)
            else other
        )

    def __ne__(self, other):
        return not self == other


class Boat:
    def __init__(self, matchup, side):
        self.sheet = sheet = matchup.sides[side].ships[0]
        self.rules, self.side, self.strategy = matchup.rules, side, matchup.sides[side].strategy
        self.modifiers = matchup.modifiers_of(side)
        self.charms = {
            charm.option: charm for charm in matchup.charms if matchup.covers(charm.ship, side)
        }
        self.health, self.max_health, self.bilge, self.ready = (
            sheet.health - sheet.start_damage,
            sheet.health,
            sheet.start_bilge,
            sheet.start_ready,
        )
        self.tempo = self.rules.start_tempo if sheet.start_tempo is None else sheet.start_tempo
        self.crew_size, self.magnitude = (
            sheet.crew_size,
            self.rules.magnitude_base + sheet.crew_size,
        )
        self.patched = self.prevented = self.worst = self.order_dice = self.next_roll = 0
        self.aimed = self.prone = self.routed = self.rammer = self.boarder = self.obstructed = False
        self.seen, self.assessed, self.counts = {"bilge": 0, "tempo": 0}, None, Counter()
        self.flood_at = self.rules.flood_step * max(sheet.weight, 1)

    @property
    def penalty(self):
        return (math.ceil if self.rules.penalty_rounds == "up" else math.floor)(
            self.bilge / self.rules.penalty_step
        )

    @property
    def wound_penalty(self):
        lost = self.max_health - self.health - self.patched
        passed = [
            p
            for sixths, p in zip(self.rules.wound_sixths, self.rules.wound_penalties, strict=True)
            if 6 * lost > sixths * self.max_health
        ]
        return passed[-1] if passed else 0

    @property
    def income(self):
        return self.crew_size + self.sheet.crew_might + self.sheet.crew_drill - self.sheet.weight

    @property
    def out(self):
        return self.health <= 0 or self.routed

    def flood(self, bilge, preventable=True):
        stopped = min(self.prevented, bilge) if preventable else 0
        self.prevented -= stopped
        self.bilge += bilge - stopped
        self.counts["bilge_out_prevented"] += stopped

    def bail(self, bilge):
        self.bilge = max(self.bilge - bilge, 0)

    def hurt(self, health):
        self.health = max(self.health - health, 0)


class Battle:
    def __init__(self, matchup, seed, number):
        self.rules, self.keys, self.round = matchup.rules, battle_keys(seed, number, number + 1), 0
        self.boats, self.range = [Boat(matchup, 0), Boat(matchup, 1)], matchup.rules.start_range
        self.matchup, self.by_round = matchup, []

    def standing(self, side):
        boat = self.boats[side]
        return [
            scene.Standing(boat.out, False, False, boat.max_health - boat.health, boat.max_health)
        ]

    @property
    def over(self):
        return any(boat.out for boat in self.boats) or bool(scene.decided(self))

    @property
    def boarding(self):
        return any(boat.boarder for boat in self.boats)

    @property
    def engaged(self):
        return self.boarding or any(boat.rammer for boat in self.boats)

    def other(self, boat):
        return self.boats[1 - boat.side]

    def names(self, me, hidden=True, **more):
        def fact(boat, name):
            if name == "accuracy":
                return boat.sheet.accuracy[self.range]
            if name == "since_assess":
                return 9999 if boat.assessed is None else self.round - boat.assessed
            return getattr(boat if hasattr(boat, name) else boat.sheet, name)

        return Names(
            lambda name: fact(me, name),
            range=Range(self.range),
            engaged=self.engaged,
            boarding=self.boarding,
            enemy=Names(
                lambda name: (
                    me.seen[name] if hidden and name in me.seen else fact(self.other(me), name)
                )
            ),
            round=self.round,
            rounds_left=self.rules.max_rounds - self.round,
            cost=Names(self.rules.cost),
            **more,
        )

    def bonus(self, me, to):
        return sum(
            m.add
            for m in me.modifiers
            if m.to == to and (not m.when or value(m.when.text, self.names(me, False)))
        )

    def stat(self, me, name):
        return getattr(me.sheet, name) + self.bonus(me, name)

    def roll(self, boat, name, slot, pool):
        target = self.rules.target_number + self.bonus(boat, "target_number")
        doubles = self.rules.doubles + self.bonus(boat, "doubles")
        doubles = self.rules.melee_doubles if name == "crew_damage" else doubles
        die = D10(
            min(max(target + self.bonus(boat, f"{name}.target_number"), 2), 10),
            min(max(doubles + self.bonus(boat, f"{name}.doubles"), 2), 11),
        )
        return int(self.dice.pool(slot, np.array([max(pool, 0)]), die)[0])

    def action_roll(self, me, name, slot, pool):
        bonus, me.next_roll = me.next_roll, 0
        return self.roll(me, name, slot, pool + bonus)

    def shoot(self, me, slot, extra):
        rules, foe = self.rules, self.other(me)
        if extra >= 0:
            dice = (
                self.stat(me, "damage") + extra + rules.aim_dice * me.aimed - self.stat(foe, "soak")
            )
            foe.flood(
                self.roll(
                    me,
                    "damage",
                    slot + 1,
                    max(dice - me.penalty * rules.penalty_on_damage, me.sheet.overwhelming),
                )
            )
        me.aimed, me.ready = False, not rules.each_shot_readied

    def deed(self, me, deed, step, slot):
        rules, foe = self.rules, self.other(me)
        if deed == "aim":
            me.aimed = True
            return
        if step == "officer":
            pool = self.stat(me, "officer_pool") - rules.cannot_sail_penalty * (
                me.bilge > 0 and not me.sheet.officers_can_sail
            )
        else:
            own = {"fire": "gunnery", "order": "war", "assess": "perception"}.get(deed, "sail")
            pool = self.stat(me, rules.command_pool if step == "nautical" else own)
        pool += self.bonus(me, deed) - me.penalty + me.sheet.accuracy[self.range] * (deed == "fire")
        successes = self.action_roll(me, deed, slot, pool)
        if deed == "generate":
            me.tempo += successes
            me.counts["tempo_from_generated"] += successes
        elif deed == "bail":
            me.bail(successes)
        elif deed == "ready":
            me.ready = successes >= rules.ready_difficulty
        elif deed == "fire":
            self.shoot(me, slot, successes - max(self.stat(foe, "defence"), 0))
        elif deed == "patch":
            me.patched = min(me.patched + successes * rules.patch_levels, me.max_health - me.health)
        elif deed == "order":
            me.order_dice += successes
        elif successes >= rules.assess_difficulty:
            me.seen, me.assessed = {"bilge": foe.bilge, "tempo": foe.tempo}, self.round

    def possible(self, me, option, amount):
        rules, foe = self.rules, self.other(me)
        free = not (self.engaged if rules.engaged_holds == "both" else me.rammer or me.boarder)
        if option.endswith(("nearer", "farther")):
            return free and self.range != (0 if option.endswith("nearer") else 4)
        if option == "withdraw" and self.boarding:
            return me.boarder or rules.boarding_ended_by == "either"
        return {
            "ready_weapons": not me.ready,
            "ready": not me.ready,
            "fire_weapons": me.ready,
            "fire": me.ready,
            "aim": not me.aimed,
            "ram": self.range == 0 and not self.engaged,
            "board": self.range == 0 and not self.boarding,
            "withdraw": me.rammer or (foe.rammer and rules.ram_ended_by == "either"),
            "swerve": foe.boarder,
            "obstacle": foe.boarder and not foe.obstructed,
            "prevent": amount > 0,
            "remove": amount > 0 and me.bilge > 0,
        }.get(USES.get(option, option), True)

    def part(self):
        for boat in self.boats:
            boat.rammer = boat.boarder = boat.obstructed = False

    def effect(self, me, option, amount, slot):
        rules, foe, effect = self.rules, self.other(me), USES[option]
        cost, units = rules.cost(effect), 1
        if effect in ("prevent", "remove"):
            units = min(
                amount,
                me.tempo // cost if cost else amount,
                me.bilge if effect == "remove" else amount,
            )
        me.tempo -= cost * units
        me.counts[f"tempo_on_{effect}"] += cost * units
        if effect in ("move", "full_speed"):
            bands = rules.move_bands if effect == "move" else rules.full_speed_bands
            self.range = (
                max(self.range - bands, 0)
                if option.endswith("nearer")
                else min(self.range + bands, 4)
            )
        if effect in ("move", "full_speed", "withdraw"):
            self.part()
        if (
            option in ("ram_prone", "swerve")
            and self.roll(foe, "crew_footing", slot + 1, self.stat(foe, "crew_footing"))
            < rules.footing_difficulty
        ):
            foe.prone = True
        if effect == "ram":
            foe.flood(rules.ram_bilge * (option == "ram_bilge"))
            foe.hurt(rules.ram_health * (option == "ram_health"))
            me.hurt(rules.ram_own_health)
            me.rammer = self.rammed = True
        if effect == "board":
            me.boarder, self.unexpected = True, self.rammed
        if effect == "fire_weapons":
            self.shoot(me, slot, 0)
        me.ready |= effect == "ready_weapons"
        foe.obstructed |= effect == "obstacle"
        me.prevented += units * (effect == "prevent")
        me.bail(units * (effect == "remove"))

    def cast(self, me, charm):
        names, written = self.names(me, False), charm.to_dict()
        cost, mine, theirs = (
            SimpleNamespace(
                **{
                    name: min(max(math.floor(value(own.get(name, 0), names)), -1000), 1000)
                    for name in ("tempo", "bilge", "health", "next_roll")
                }
            )
            for own in (written.get(key, {}) for key in ("cost", "me", "enemy"))
        )
        me.tempo, me.bilge = me.tempo - cost.tempo, me.bilge + cost.bilge
        me.hurt(cost.health)
        for boat, by in ((me, mine), (self.other(me), theirs)):
            boat.tempo, boat.next_roll = (
                max(boat.tempo + by.tempo, 0),
                boat.next_roll + by.next_roll,
            )
            boat.flood(max(by.bilge, 0))
            boat.bail(max(-by.bilge, 0))
            boat.health = min(max(boat.health + by.health, 0), boat.max_health)
            boat.patched = min(boat.patched, boat.max_health - boat.health)

    def step(self, me, step, officer=0):
        """Returns what was chosen."""
        if self.over:
            return "hold"
        slot, names = STEPS[step] + 3 * officer, self.names(me, officer=officer)
        fits = {
            c.option
            for c in me.charms.values()
            if c.slot == step or (c.slot == "either" and step in ("action", "nautical"))
        }
        automatic = [
            {"when": c.when.text, "do": c.option}
            for c in me.charms.values()
            if c.when and c.option in fits
        ]

        def amount(rule):
            return int(max(min(value(rule.get("amount", 1000), names), 1000), 0))

        def legal(option, rule):
            if option.startswith("charm_"):
                return (
                    option in fits
                    and me.tempo >= me.charms[option].costs("tempo")
                    and me.health > me.charms[option].costs("health")
                )
            return self.possible(me, option, amount(rule)) and me.tempo >= (
                self.rules.cost(USES[option]) if option in USES else 0
            )

        rule, option = decide(
            automatic + rules_of(me.strategy, QUESTIONS, step),
            names,
            legal,
            lambda n: int(self.dice.below(slot + 2, n)[0]),
        )
        if option in USES:
            self.effect(me, option, amount(rule), slot)
        elif option in me.charms:
            self.cast(me, me.charms[option])
        elif option != "hold" and step != "sequence":
            self.deed(me, "generate" if option == "serve" else option, step, slot)
        return option

    def melee(self, me):
        rules, foe, slot = self.rules, self.other(me), STEPS["melee"]
        strength, penalty = me.crew_size + me.sheet.crew_might, 0 if me.boarder else me.penalty
        pool = (
            self.stat(me, "crew_attack")
            + strength
            + me.order_dice
            - penalty
            - rules.prone_attack * me.prone
            - rules.obstacle_penalty * me.obstructed
        )
        defence = (
            self.stat(foe, "crew_parry")
            + foe.sheet.crew_drill
            + rules.might_defence[foe.sheet.crew_might]
        )
        defence -= rules.prone_defence * foe.prone + rules.unexpected_defence * self.unexpected
        dice = (
            self.stat(me, "crew_damage")
            + strength
            - self.stat(foe, "crew_soak")
            - foe.crew_size
            - penalty * rules.penalty_on_damage
        )
        extra = self.action_roll(me, "crew_attack", slot, pool) - max(defence, 0)
        me.order_dice, me.obstructed = 0, me.obstructed and rules.obstacle_lasts == "boarding"
        if extra < 0:
            return
        damage = self.roll(me, "crew_damage", slot + 1, max(dice + extra, rules.melee_minimum))
        me.counts["dealt_melee"] += damage
        foe.magnitude -= damage
        check = FIRST_ROUT_CHECK
        while foe.magnitude <= 0 and not foe.routed:
            pool = self.stat(foe, "crew_willpower") - foe.penalty * (
                rules.penalty_on_rout and not foe.boarder
            )
            difficulty = (
                rules.rout_difficulty
                + foe.sheet.crew_size
                - foe.crew_size
                + rules.poor_drill_rout * (foe.sheet.crew_drill == 0)
            )
            if self.roll(foe, "crew_willpower", check, pool) >= difficulty and foe.crew_size > 1:
                foe.crew_size -= 1
                foe.magnitude += rules.magnitude_base + foe.crew_size
            elif rules.rout == "captured":
                foe.routed = True
            else:
                foe.crew_size, foe.magnitude = 1, rules.magnitude_base + 1
            check += 1

    def turn(self, me):
        rules, self.dice = self.rules, TurnDice(self.keys, self.round, me.side)
        self.rammed = self.unexpected = False
        me.flood(
            max(me.sheet.weight + me.wound_penalty + self.bonus(me, "wear"), 0),
            rules.prevent_stops_wear,
        )
        steps = (me.bilge - me.flood_at) // rules.flood_step + 1 if me.bilge >= me.flood_at else 0
        me.hurt(max(steps - me.worst, 0) if rules.flooding == "once" else steps)
        me.worst = max(me.worst, steps)
        if steps:
            me.counts.setdefault("flood_round", self.round)
        if self.over:
            return
        income = me.income + self.bonus(me, "income")
        me.tempo = max(
            me.tempo + (income if rules.negative_income == "drains" else max(income, 0)), 0
        )
        for officer in range(1, me.sheet.officers + 1):
            self.step(me, "officer", officer)
        while self.step(me, "free") != "hold":
            pass
        for step in ("action", "nautical")[
            :: -1 if self.step(me, "sequence") == "nautical_first" else 1
        ]:
            self.step(me, step)
        if self.boarding and not self.over:
            self.melee(me)
        me.prone = False
        if not rules.tempo_keeps and not self.over:
            me.tempo = 0

    def play(self):
        """Returns the outcome."""
        rolls = []
        for boat in self.boats:
            self.dice = TurnDice(self.keys, 0, boat.side)
            rolls.append(
                self.roll(boat, "join_battle", 0, self.stat(boat, "join_battle") - boat.penalty)
            )
        first = int(TurnDice(self.keys, 0, 0).below(1, 2)[0])
        if self.rules.first == "join_battle" and rolls[0] != rolls[1]:
            first = int(rolls[1] > rolls[0])
        first = {"a": 0, "b": 1}.get(self.rules.first, first)
        while self.round < self.rules.max_rounds:
            self.round += 1
            self.by_round.append(
                {
                    f"{key}.{name}": getattr(boat, name)
                    for key, boat in zip("ab", self.boats, strict=True)
                    for name in ("tempo", "bilge", "health")
                }
            )
            if found := scene.decided(self):
                return found
            for side in (first, 1 - first):
                self.turn(self.boats[side])
                if found := scene.decided(self):
                    return found
                a, b = (boat.out for boat in self.boats)
                if a or b:
                    return "both_lost" if a and b else "b" if a else "a"
        return scene.undecided(self)

    def counts(self, side):
        boat = self.boats[side]
        won = self.other(boat).out and not boat.out
        return boat.counts + Counter(
            won_wounds=won * (boat.max_health - boat.health),
            won_bilge_out_left=won * boat.bilge,
            health_left=boat.health,
            tempo_on_left=boat.tempo,
            bilge_out_left=boat.bilge,
            captured=int(boat.routed),
        )
