"""The tempo rules for one battle, with any number of ships and characters."""

import math
from collections import Counter
from types import SimpleNamespace

import numpy as np

from sim.core.dice import D10, Dice, battle_keys
from sim.tempo.play.step import (
    CAPTAINS_ROUT_CHECK,
    FIRST_BLOW,
    FIRST_FOOTING,
    FIRST_ROUT_CHECK,
    STEPS,
)
from sim.tempo.rules.questions import QUESTIONS, USES
from tests.reference import scene
from tests.reference.script import Names, decide, rules_of, value
from tests.reference.tempo_ships import Boat, Person

BANDS = ("close", "short", "medium", "long", "extreme")
NEED_AN_ENEMY = ("move", "full_speed", "fire", "fire_weapons", "ram", "board", "assess")


class Range(int):
    """Compares with a band's name as well as with its number."""

    def __eq__(self, other):
        return int(self) == (BANDS.index(other) if isinstance(other, str) else other)

    def __ne__(self, other):
        return not self == other


class Battle:
    def __init__(self, matchup, seed, number):
        self.rules, self.keys, self.round = matchup.rules, battle_keys(seed, number, number + 1), 0
        self.fleets = [
            [Boat(matchup, side, n) for n in range(len(each.ships))]
            for side, each in enumerate(matchup.sides)
        ]
        self.boats = [boat for fleet in self.fleets for boat in fleet]
        self.is_simple = matchup.is_duel and not matchup.has_characters
        self.matchup, self.by_round, self.ties, self.outcome = matchup, [], {}, None
        self.last_left = [None, None]

    def dice_of(self, side, actor):
        return Dice(self.keys).of_actor(actor).turn(self.round, side)

    # Who is there.

    def standing(self, side):
        return [
            scene.Standing(b.out, b.fled, b.sheet.merchant, b.max_health - b.health, b.max_health)
            for b in self.fleets[side]
        ]

    def afloat(self, side):
        """In the order of joining battle."""
        there = [each for each in self.fleets[side] if not each.left]
        return sorted(there, key=lambda each: self.ties.get(each, ()), reverse=True)

    def foes(self, me):
        return self.afloat(1 - me.side)

    def facing(self, me):
        foes = self.foes(me)
        return me.target if me.target in foes else min(foes, key=lambda f: abs(f.spot - me.spot))

    def judge(self):
        for boat in self.boats:
            if not boat.left and (boat.out or boat.fled):
                boat.left, self.last_left[boat.side] = True, boat
                for other in self.boats:
                    boat.part(other)
        if self.matchup.scene:
            self.outcome = scene.decided(self)
        elif not (self.afloat(0) and self.afloat(1)):
            a, b = (not self.afloat(side) and self.last_left[side].out for side in (0, 1))
            self.outcome = "both_lost" if a and b else "b" if a else "a" if b else "stalemate"

    # What conditions read.

    def may_flee(self, me, foe, **known):
        if (condition := self.matchup.may_flee[me.side]) is None:
            return self.rules.allow_flee
        return bool(value(condition.text, self.names(me, foe, hidden=False, **known)))

    def fact(self, me, foe, name):
        own = {
            "accuracy": lambda: me.sheet.accuracy[me.range(foe)],
            "since_assess": lambda: (
                self.round - me.assessed[foe]["round"] if foe in me.assessed else 9999
            ),
            "rammer": lambda: foe in me.rams,
            "boarder": lambda: foe in me.boards,
            "obstructed": lambda: foe in me.blocked,
            "may_flee": lambda: self.may_flee(me, foe),
            "wins_by_fleeing": lambda: (
                bool(rules := self.matchup.scene)
                and (rules.is_won_by_flight(me.side) or rules.undecided == "ab"[me.side])
                and self.may_flee(me, foe, has_closed=True)
            ),
            "nearest": lambda: min(map(me.range, self.foes(me))),
            "allies": lambda: len(self.afloat(me.side)) - 1,
            "fleet_health": lambda: sum(each.health for each in self.afloat(me.side)),
            "engagements": lambda: sum(map(me.engaged, self.foes(me))),
            "characters": lambda: len(me.standing),
            "characters_attack": lambda: sum(each.sheet.attack for each in me.standing),
            "characters_health": lambda: sum(each.health for each in me.standing),
            "place": lambda: 1 + sum(self.ties[b] > self.ties[me] for b in self.fleets[me.side]),
        }
        return own[name]() if name in own else getattr(me if hasattr(me, name) else me.sheet, name)

    def names(self, me, foe, doer=None, victim=None, hidden=True, **more):
        def theirs(name):
            if hidden and name in ("bilge", "tempo"):
                return me.assessed.get(foe, {}).get(name, 0)
            return self.fact(foe, me, name)

        return Names(
            lambda name: self.fact(me, foe, name),
            range=Range(me.range(foe)),
            distance=abs(me.spot - foe.spot),
            last_target=me.target is foe,
            engaged=me.engaged(foe),
            boarding=me.boarding(foe),
            enemy=Names(theirs),
            character=Names(lambda name: doer.fact(name) if doer else 0),
            victim=Names(lambda name: victim.fact(name) if victim else 0),
            round=self.round,
            rounds_left=self.rules.max_rounds - self.round,
            cost=Names(self.rules.cost),
            **more,
        )

    def bonus(self, me, foe, to, doer=None, personal=False):
        """`personal` asks for a character's damage, defence or soak, and not the ship's."""

        def reaches(m):
            if to in ("damage", "defence", "soak") and personal != bool(m.character):
                return False
            if not m.character:
                return True
            for_the_crew = to.startswith(("crew_", "income", "wear"))
            return any(
                m.is_of(p.sheet) for p in (me.standing if for_the_crew else [doer] * bool(doer))
            )

        names = self.names(me, foe, doer, hidden=False)
        return sum(
            m.add
            for m in me.modifiers
            if m.to == to and reaches(m) and (not m.when or value(m.when.text, names))
        )

    def stat(self, me, foe, name, doer=None):
        return getattr(me.sheet, name) + self.bonus(me, foe, name, doer)

    def own(self, person, foe, name):
        return getattr(person.sheet, name) + self.bonus(person.boat, foe, name, person, True)

    def roll(self, me, foe, name, slot, pool, doer=None):
        def moved(key):
            return self.bonus(me, foe, key, doer)

        once = name in ("crew_damage", "decisive_damage")
        target = self.rules.target_number + moved("target_number") + moved(f"{name}.target_number")
        doubles = self.rules.melee_doubles if once else self.rules.doubles + moved("doubles")
        die = D10(min(max(target, 2), 10), min(max(doubles + moved(f"{name}.doubles"), 2), 11))
        return int(self.dice.pool(slot, np.array([max(pool, 0)]), die)[0])

    def action_roll(self, me, foe, name, slot, pool, doer=None):
        bonus, me.next_roll = me.next_roll, 0
        return self.roll(me, foe, name, slot, pool + bonus, doer)

    def pick(self, me, question, among, names_of, merits):
        """The first rule that holds for any of them picks among those."""
        for rule in rules_of(me.strategy, QUESTIONS, question):
            if fit := [each for each in among if value(rule.get("when", "true"), names_of(each))]:
                return min(fit, key=merits.get(rule["do"], lambda each: 0))
        raise LookupError("no rule picks")

    def pick_ship(self, me, question, among, doer=None):
        merits = {
            "nearest": lambda foe: abs(foe.spot - me.spot),
            "weakest": lambda foe: foe.health,
            "most_dangerous": lambda foe: (-foe.sheet.damage, -foe.crew_size),
        }
        return self.pick(me, question, among, lambda foe: self.names(me, foe, doer), merits)

    # The ship's half.

    def shoot(self, me, foe, slot, extra, doer):
        rules = self.rules
        if extra >= 0:
            dice = self.stat(me, foe, "damage") + extra + rules.aim_dice * me.aimed
            dice -= self.stat(foe, me, "soak") + me.penalty * rules.penalty_on_damage
            harm = self.roll(me, foe, "damage", slot + 1, max(dice, me.sheet.overwhelming), doer)
            (foe.flood if rules.hit_deals == "bilge" else foe.hurt)(harm)
        me.aimed, me.ready = False, not rules.each_shot_readied

    def landlubber(self, me, can_sail):
        return self.rules.cannot_sail_penalty * (me.bilge > 0 and not can_sail)

    def deed(self, me, foe, deed, step, slot, doer):
        """Returns whether it was of any use."""
        rules = self.rules
        if deed == "aim":
            me.aimed = True
            return True
        if step == "officer":
            pool = me.sheet.officer_pool if not doer or doer.sheet.pool is None else doer.sheet.pool
            pool += self.bonus(me, foe, "officer_pool", doer)
            pool -= self.landlubber(me, doer.sheet.can_sail if doer else me.sheet.officers_can_sail)
        else:
            own = {"fire": "gunnery", "order": "war", "assess": "perception"}.get(deed, "sail")
            pool = self.stat(me, foe, rules.command_pool if step == "nautical" else own, doer)
        pool += self.bonus(me, foe, deed, doer) - me.penalty - (doer.wound_penalty if doer else 0)
        pool += me.sheet.accuracy[me.range(foe)] * (deed == "fire")
        pool += rules.order_drill * (me.sheet.crew_drill - 1) * (deed == "order")
        successes, needed = self.action_roll(me, foe, deed, slot, pool, doer), 0
        if deed == "generate":
            me.tempo += successes
            me.counts["tempo_from_generated"] += successes
        elif deed == "bail":
            me.bail(successes)
        elif deed == "ready":
            me.ready = successes >= (needed := rules.ready_difficulty)
        elif deed == "fire":
            needed = max(self.stat(foe, me, "defence"), 0)
            self.shoot(me, foe, slot, successes - needed, doer)
        elif deed == "patch":
            me.patched = min(me.patched + successes * rules.patch_levels, me.max_health - me.health)
        elif deed == "order":
            me.order_dice = me.order_dice * self.is_simple + max(
                successes - rules.order_difficulty, 0
            )
        elif successes >= rules.assess_difficulty:
            me.assessed[foe] = {"bilge": foe.bilge, "tempo": foe.tempo, "round": self.round}
        return successes >= max(needed, 1)

    def possible(self, me, foe, option, amount):
        rules, name = self.rules, USES.get(option, option)
        if (me.routed and option in USES) or (foe.left and name in NEED_AN_ENEMY):
            return False
        if option.endswith(("nearer", "farther")):
            held = me.rams or me.boards
            held = held or (rules.engaged_holds == "both" and any(map(me.engaged, self.foes(me))))
            return not held and me.range(foe) != (0 if option.endswith("nearer") else 4)
        if option == "withdraw" and me.boarding(foe):
            return foe in me.boards or rules.boarding_ended_by == "either"
        if option == "flee":
            return self.may_flee(me, foe) and self.fact(me, foe, "nearest") == 4
        return {
            "ready_weapons": not me.ready,
            "ready": not me.ready,
            "fire_weapons": me.ready,
            "fire": me.ready,
            "aim": not me.aimed,
            "ram": me.range(foe) == 0 and not me.engaged(foe),
            "board": me.range(foe) == 0 and not me.boarding(foe),
            "withdraw": foe in me.rams or (me in foe.rams and rules.ram_ended_by == "either"),
            "swerve": me in foe.boards,
            "obstacle": me in foe.boards and me not in foe.blocked,
            "prevent": amount > 0,
            "remove": amount > 0 and me.bilge > 0,
            "attack": bool(me.captain and self.in_reach(me.captain)),
        }.get(name, True)

    def sail(self, me, foe, bands, nearer):
        towards = (foe.spot > me.spot) - (foe.spot < me.spot) or (-1 if me.side else 1)
        if nearer:
            me.spot += towards * min(bands, abs(foe.spot - me.spot))
        else:
            me.spot -= towards * min(bands, 4 - me.range(foe))
        for other in self.foes(me):
            me.part(other)
            if other.spot == me.spot:
                me.has_closed = other.has_closed = True

    def stagger(self, me, foe, slot):
        hard = self.rules.footing_difficulty
        if not foe.routed:
            pool = self.stat(foe, me, "crew_footing")
            foe.prone |= self.roll(foe, me, "crew_footing", slot + 1, pool) < hard
        for person in foe.standing:
            own = FIRST_FOOTING + 8 * (slot == STEPS["nautical"]) + person.member
            pool = self.own(person, me, "footing") - person.wound_penalty
            person.prone |= self.roll(foe, me, "footing", own, pool, person) < hard

    def effect(self, me, foe, option, amount, slot, doer):
        rules, effect = self.rules, USES[option]
        cost, units = rules.cost(effect), 1
        if effect in ("prevent", "remove"):
            units = min(amount, me.tempo // cost if cost else amount)
            units = min(units, me.bilge) if effect == "remove" else units
        me.tempo -= cost * units
        me.counts[f"tempo_on_{effect}"] += cost * units
        if effect in ("move", "full_speed"):
            self.sail(me, foe, getattr(rules, f"{effect}_bands"), option.endswith("nearer"))
        if effect == "withdraw":
            me.part(foe)
        if option in ("ram_prone", "swerve"):
            self.stagger(me, foe, slot)
        if effect == "ram":
            foe.flood(rules.ram_bilge * (option == "ram_bilge"))
            foe.hurt(rules.ram_health * (option == "ram_health"))
            me.hurt(rules.ram_own_health)
            me.rams.add(foe)
            self.rammed = True
        if effect == "board":
            me.boards.add(foe)
            self.unexpected = self.rammed
        if effect == "fire_weapons":
            self.shoot(me, foe, slot, 0, doer)
        if effect == "obstacle":
            foe.blocked.add(me)
        me.ready |= effect == "ready_weapons"
        me.fled |= effect == "flee"
        me.prevented += units * (effect == "prevent")
        me.bail(units * (effect == "remove"))

    def cast(self, me, foe, charm):
        names, written = self.names(me, foe, hidden=False), charm.to_dict()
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
        for boat, by in ((me, mine), (foe, theirs)):
            boat.tempo, boat.next_roll = (
                max(boat.tempo + by.tempo, 0),
                boat.next_roll + by.next_roll,
            )
            boat.flood(max(by.bilge, 0))
            boat.bail(max(-by.bilge, 0))
            boat.health = min(max(boat.health + by.health, 0), boat.max_health)
            boat.patched = min(boat.patched, boat.max_health - boat.health)

    def step(self, me, foe, step, officer=0, doer=None):
        """Returns what was chosen, and whether it was of any use."""
        if self.outcome or me.left:
            return "hold", False
        slot, known = STEPS[step] + 3 * officer, {"officer": officer}
        if doer and step == "officer":
            pool = me.sheet.officer_pool if doer.sheet.pool is None else doer.sheet.pool
            known = {"officer": me.sheet.officers + doer.member + 1, "officer_pool": pool}
        names = self.names(me, foe, doer, **known)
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
            if not option.startswith("charm_"):
                price = self.rules.cost(USES[option]) if option in USES else 0
                return self.possible(me, foe, option, amount(rule)) and me.tempo >= price
            if option not in fits or me.routed:
                return False
            charm = me.charms[option]
            if foe.left and "enemy" in charm.to_dict():
                return False
            return me.tempo >= charm.costs("tempo") and me.health > charm.costs("health")

        rules = automatic + rules_of(me.strategy, QUESTIONS, step)
        rule, option = decide(rules, names, legal, lambda n: int(self.dice.below(slot + 2, n)[0]))
        worked = option in me.charms
        if option in USES:
            self.effect(me, foe, option, amount(rule), slot, doer)
        elif option in me.charms:
            self.cast(me, foe, me.charms[option])
        elif option == "attack":
            dice = self.dice
            self.attack(doer, must=True)
            self.dice = dice
        elif option != "hold" and step != "sequence":
            worked = self.deed(
                me, foe, "generate" if option == "serve" else option, step, slot, doer
            )
        self.judge()
        return option, worked

    # Crews and characters.

    def crew_defence(self, me, foe, unexpected=False):
        rules = self.rules
        defence = self.stat(me, foe, "crew_parry") + me.sheet.crew_drill
        defence += rules.might_defence[me.sheet.crew_might] - rules.prone_defence * me.prone
        return max(defence - rules.unexpected_defence * unexpected, 0)

    def thin(self, me, foe, damage, check):
        """Returns how many times the magnitude ran out."""
        rules, first = self.rules, check
        me.counts["dealt_melee"] += damage
        foe.magnitude -= damage
        while foe.magnitude <= 0 and not foe.routed:
            pool = self.stat(foe, me, "crew_willpower")
            pool -= foe.penalty * (rules.penalty_on_rout and me not in foe.boards)
            difficulty = rules.rout_difficulty + foe.sheet.crew_size - foe.crew_size
            difficulty += rules.poor_drill_rout * (foe.sheet.crew_drill == 0)
            holds = self.roll(foe, me, "crew_willpower", check, pool) >= difficulty
            if holds and foe.crew_size > 1:
                foe.crew_size -= 1
                foe.magnitude += rules.magnitude_base + foe.crew_size
            elif rules.rout == "captured":
                foe.routed = True
            else:
                foe.crew_size, foe.magnitude = 1, rules.magnitude_base + 1
            check += 1
        return check - first

    def melee(self, me, foe):
        rules, slot = self.rules, STEPS["melee"]
        strength = me.crew_size + me.sheet.crew_might
        penalty = 0 if foe in me.boards else me.penalty
        pool = self.stat(me, foe, "crew_attack") + strength + me.order_dice - penalty
        pool -= rules.prone_attack * me.prone + rules.obstacle_penalty * (foe in me.blocked)
        dice = self.stat(me, foe, "crew_damage") + strength - penalty * rules.penalty_on_damage
        defence = self.crew_defence(foe, me, self.unexpected)
        soak = self.stat(foe, me, "crew_soak") + foe.crew_size
        surprise = rules.unexpected_defence * self.unexpected
        guards = [
            (
                p,
                p.defence(self.bonus(foe, me, "defence", p, True) - surprise),
                self.own(p, me, "soak"),
            )
            for p in foe.standing
        ]
        successes = self.action_roll(me, foe, "crew_attack", slot, pool)
        me.order_dice = 0
        if rules.obstacle_lasts == "one_attack":
            me.blocked.discard(foe)

        def damage(slot, defence, soak):
            pool = max(dice + successes - defence - soak, rules.melee_minimum)
            return self.roll(me, foe, "crew_damage", slot, pool)

        if successes >= defence and not foe.routed:
            self.thin(me, foe, damage(slot + 1, defence, soak), FIRST_ROUT_CHECK)
        for person, defence, soak in guards:
            person.onslaught += rules.onslaught
            if successes >= defence:
                dealt = damage(FIRST_BLOW + person.member, defence, soak)
                if person.crashed:
                    person.health = max(person.health - dealt, 0)
                else:
                    person.initiative -= dealt
        self.judge()

    def in_reach(self, person):
        me, reach = person.boat, person.sheet.reach
        return [f for f in self.foes(me) if me.boarding(f) or (reach and me.range(f) <= reach)]

    def attack(self, person, must):
        """Returns whether they attacked."""
        me, rules, slot = person.boat, self.rules, STEPS["action"]
        self.dice = self.dice_of(me.side, person.dice_number)
        foe, victim = self.pick_ship(me, "victim_ship", self.in_reach(person), person), None
        if foe.standing:
            merits = {"weakest": lambda p: p.health, "most_dangerous": lambda p: -p.initiative}
            victim = self.pick(
                me, "victim", foe.standing, lambda p: self.names(me, foe, person, p), merits
            )
        legal = {
            "wither": victim,
            "decide": victim and not person.crashed,
            "wither_crew": not foe.routed,
            "deed": not must,
        }
        _, kind = decide(
            rules_of(me.strategy, QUESTIONS, "attack"),
            self.names(me, foe, person, victim),
            lambda option, rule: legal[option],
            lambda n: int(self.dice.below(slot + 2, n)[0]),
        )
        if kind == "deed":
            return False
        pool = self.own(person, foe, "attack") + self.bonus(me, foe, kind, person)
        pool += person.sheet.accuracy * (kind != "decide") - person.wound_penalty
        pool -= (me.penalty + self.landlubber(me, person.sheet.can_sail)) * (foe not in me.boards)
        pool -= rules.prone_attack * person.prone + rules.obstacle_penalty * (foe in me.blocked)
        if kind == "wither_crew":
            defence, soak = (
                self.crew_defence(foe, me),
                self.stat(foe, me, "crew_soak") + foe.crew_size,
            )
        else:
            defence = victim.defence(self.bonus(foe, me, "defence", victim, True))
            soak, hardness = self.own(victim, me, "soak"), self.own(victim, me, "hardness")
        dice = self.own(person, foe, "damage") - soak
        extra = self.action_roll(me, foe, kind, slot, pool, person) - defence
        person.counts.update({f"{kind}": 1, "useful": int(extra >= 0)})
        if kind == "decide":
            self.decisive(person, victim, extra >= 0, 0 if victim.crashed else hardness)
        elif extra >= 0:
            dice = max(dice + extra, person.sheet.overwhelming)
            damage = self.roll(me, foe, "withering_damage", slot + 1, dice, person)
            if kind == "wither":
                crashes = 0 < victim.initiative <= damage
                victim.initiative -= damage
                person.gain(damage + 1 + rules.crash_bonus * crashes)
            else:
                person.gain(1 + rules.crash_bonus * self.thin(me, foe, damage, CAPTAINS_ROUT_CHECK))
        if kind != "wither_crew":
            victim.onslaught += rules.onslaught
        self.judge()
        return True

    def decisive(self, person, victim, hits, hardness):
        if not hits:
            person.initiative -= 3 if person.initiative >= 11 else 2
            person.initiative -= self.rules.crash_bonus * person.crashed
            return
        if person.initiative > hardness:
            slot, dice = STEPS["action"] + 1, person.initiative
            levels = self.roll(person.boat, victim.boat, "decisive_damage", slot, dice, person)
            victim.health = max(victim.health - levels, 0)
        person.initiative = self.rules.base_initiative

    # Turns.

    def persons_turn(self, person):
        me = person.boat
        person.begin_turn()
        if not (self.in_reach(person) and self.attack(person, must=False)):
            self.dice = self.dice_of(me.side, person.dice_number)
            option, worked = self.step(me, self.facing(me), "officer", doer=person)
            option = "charm" if option in me.charms else option.replace("generate", "serve")
            person.counts.update({option: 1, "useful": int(worked)})
        person.prone = False

    def upkeep(self, me, foe):
        rules = self.rules
        wear = me.sheet.weight + me.wound_penalty + self.bonus(me, foe, "wear")
        me.flood(max(wear, 0), rules.prevent_stops_wear)
        steps = (me.bilge - me.flood_at) // rules.flood_step + 1 if me.bilge >= me.flood_at else 0
        me.hurt(max(steps - me.worst, 0) if rules.flooding == "once" else steps)
        me.worst = max(me.worst, steps)
        if steps:
            me.counts.setdefault("flood_round", self.round)
        self.judge()
        if not (self.outcome or me.left or me.routed):
            income = me.income + self.bonus(me, foe, "income")
            income = income if rules.negative_income == "drains" else max(income, 0)
            me.tempo = max(me.tempo + income, 0)

    def turn(self, me):
        rules, self.dice = self.rules, self.dice_of(me.side, me.listed)
        self.rammed = self.unexpected = False
        if captain := me.captain:
            captain.begin_turn()
        self.upkeep(me, self.facing(me))
        done = {}
        if not (self.outcome or me.left):
            foes = self.foes(me)
            among = (
                [f for f in foes if me.boarding(f)] or [f for f in foes if me.engaged(f)] or foes
            )
            me.target = foe = self.pick_ship(me, "target", among)
            for officer in range(1, me.sheet.officers + 1):
                self.step(me, foe, "officer", officer)
            while self.step(me, foe, "free")[0] != "hold":
                pass
            swapped = self.step(me, foe, "sequence")[0] == "nautical_first"
            for step in ("nautical", "action") if swapped else ("action", "nautical"):
                done[step] = self.step(me, foe, step, doer=captain)[0]
            if me.boarding(foe) and not (self.outcome or me.routed):
                self.melee(me, foe)
        if captain and done.get("action") != "attack":
            captain.counts.update(command=1, useful=1)
        if self.outcome or me.left:
            return
        if me.prone and rules.standing_up == "roll":
            pool = self.stat(me, foe, "crew_footing")
            held = self.roll(me, foe, "crew_footing", STEPS["melee"] + 2, pool)
            me.prone = held < rules.footing_difficulty
        else:
            me.prone = False
        if captain:
            captain.prone = False
        me.tempo *= rules.tempo_keeps

    def join(self):
        """Returns the side that acts first in every round, if one does."""
        coin = int(self.dice_of(0, 0).below(1, 2)[0])
        for me in self.boats:
            foe = self.fleets[1 - me.side][0]
            for actor in (me, *(p for p in me.people if not p.sheet.captain)):
                person = me.captain if actor is me else actor
                number = me.listed if actor is me else person.dice_number
                self.dice = self.dice_of(me.side, number)
                pool = (
                    self.own(person, foe, "join_battle")
                    if person
                    else self.stat(me, foe, "join_battle")
                )
                successes = self.roll(me, foe, "join_battle", 0, pool - me.penalty, person)
                actor.initiative = successes + self.rules.base_initiative
                if person:
                    person.initiative = actor.initiative
                draw = me.side == coin if self.is_simple else int(self.dice.word(1)[0])
                self.ties[actor] = (actor.initiative, draw)
        return {"a": 0, "b": 1, "random": coin}.get(self.rules.first)

    def precedence(self, actor, leader):
        boat = actor.boat if isinstance(actor, Person) else actor
        initiative = actor.initiative
        if actor is boat and any(each.sheet.captain for each in boat.people):
            initiative = boat.captain.initiative if boat.captain else self.rules.base_initiative
        return boat.side == leader, initiative, self.ties[actor]

    def play(self):
        """Returns the outcome."""
        leader = self.join()
        while self.round < self.rules.max_rounds:
            self.round += 1
            self.by_round.append(
                {
                    f"{key}.{name}": sum(getattr(boat, name) for boat in self.afloat(side))
                    for side, key in enumerate("ab")
                    for name in ("tempo", "bilge", "health")
                }
            )
            self.judge()
            waiting = list(self.ties)
            while not self.outcome and (waiting := [e for e in waiting if self.is_able(e)]):
                actor = max(waiting, key=lambda each: self.precedence(each, leader))
                waiting.remove(actor)
                (self.persons_turn if isinstance(actor, Person) else self.turn)(actor)
            if self.outcome:
                return self.outcome
        self.outcome = scene.undecided(self)
        return self.outcome

    def is_able(self, actor):
        return actor.up and not actor.boat.left if isinstance(actor, Person) else not actor.left

    def counts_of(self, boat):
        won = self.outcome == "ab"[boat.side]
        return boat.counts + Counter(
            won_wounds=won * (boat.max_health - boat.health),
            won_bilge_out_left=won * boat.bilge,
            health_left=boat.health,
            tempo_on_left=boat.tempo,
            bilge_out_left=boat.bilge,
            captured=int(boat.captured),
            fled=int(boat.fled),
        )

    def counts(self, side):
        return sum(map(self.counts_of, self.fleets[side]), Counter())
