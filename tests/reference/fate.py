"""The Fate rules for one battle, duel or fleet."""

import math
from collections import Counter
from dataclasses import replace
from itertools import combinations

from sim.core.dice import TurnDice, battle_keys
from sim.fate.play.setup import Setup
from sim.fate.rules.questions import PURPOSES, QUESTIONS
from tests.reference import scene
from tests.reference.house import House
from tests.reference.script import Names, decide, rules_of, value

ATTACKS = ("rake", "broadside")
PERSONAL = ("pilot", "shoot", "guile", "nerve", "craft")


def armed_hit(margin, striker, struck, armed=True):
    arms = (striker.sheet.weapon - struck.sheet.armour) * armed
    return max(margin + arms, 0) if margin >= 0 else 0


class Boat:
    def __init__(self, matchup, side, who, listed):
        self.sheet, self.rules = matchup.sides[side].ships[listed], matchup.rules
        self.side, self.who, self.listed = side, who, listed
        self.crew, self.suppliers, self.craft = self.sheet.characters, {}, 0
        for character in self.crew:
            self.sheet = replace(
                self.sheet, fate_points=self.sheet.fate_points + character.fate_points
            )
            for skill in PERSONAL if self.rules.crew_skills == "best" else ():
                if (own := getattr(character, skill)) > getattr(self.sheet, skill, self.craft):
                    self.suppliers[skill] = character
                    if skill == "craft":
                        self.craft = own
                    else:
                        self.sheet = replace(self.sheet, **{skill: own})
        aboard = ["", *(each.name for each in self.crew)]
        self.modifiers = [
            each
            for each in matchup.modifiers
            if matchup.covers(each.ship, side, listed) and each.character in aboard
        ]
        self.formation = (side, matchup.sides[side].formations[listed])
        self.boxes = [k for k in range(1, self.sheet.boxes + 1) if k not in self.sheet.marked_boxes]
        if self.rules.stress == "condensed":
            self.boxes = [1] * len(self.boxes)
        slots = self.sheet.consequences
        usual = slots if isinstance(slots, tuple) else range(2, 2 * slots + 1, 2)
        step = self.rules.consequence_step
        self.worth = {k: math.ceil(each * step / 2) for k, each in enumerate(usual, 1)}
        self.slots = [k for k in self.worth if k not in self.sheet.filled_consequences]
        self.bank, self.fate, self.hand = 0, self.sheet.fate_points, self.sheet.start_upper_hand
        self.out, self.acted, self.targeted = None, False, 0
        self.near, self.counts, self.left = set(), Counter(), False
        self.earn(self.sheet.start_invokes)

    def earn(self, invokes):
        kept = min(invokes, self.rules.max_invokes - self.bank)
        self.bank += kept
        self.counts.update(earned=invokes, lost=invokes - kept)

    @property
    def stress_left(self):
        return sum(self.boxes) if self.rules.stress == "condensed" else max(self.boxes, default=0)

    @property
    def can_absorb(self):
        return self.stress_left + sum(self.worth[k] for k in self.slots)

    @property
    def whole(self):
        boxes = (
            self.sheet.boxes
            if self.rules.stress == "condensed"
            else sum(range(self.sheet.boxes + 1))
        )
        return boxes + sum(self.worth.values())

    @property
    def used(self):
        return self.whole - sum(self.boxes) - sum(self.worth[k] for k in self.slots)

    def clear_box(self):
        marked = [k for k in range(1, self.sheet.boxes + 1) if k not in self.boxes]
        if len(self.boxes) < self.sheet.boxes:
            self.boxes.append(1 if self.rules.stress == "condensed" else max(marked))

    def take(self, hit):
        """Returns the consequences taken."""
        if hit > self.can_absorb:
            self.out, self.hand = "sunk", False
        if hit <= 0 or self.out:
            return 0
        condensed = self.rules.stress == "condensed"
        ways = [
            (sum(worths), box, worths, slots)
            for box in (range(len(self.boxes) + 1) if condensed else [0, *self.boxes])
            for size in range(len(self.slots) + 1)
            for slots in combinations(self.slots, size)
            if box + sum(worths := sorted(self.worth[k] for k in slots)) >= hit
        ]
        first = 1 if self.rules.absorb == "boxes_first" else -1
        _, box, _, slots = min(ways, key=lambda way: (way[:2][::first], len(way[2]), way[2:]))
        self.boxes = self.boxes[box:] if condensed else [k for k in self.boxes if k != box]
        self.slots = [k for k in self.slots if k not in slots]
        self.counts["wounded"] += len(slots)
        return len(slots)


class Battle:
    def __init__(self, matchup, seed, number):
        self.matchup, self.rules, self.round = matchup, matchup.rules, 0
        self.keys, setup = battle_keys(seed, number, number + 1), Setup([matchup])
        boats = [
            Boat(matchup, side, *each)
            for side in (0, 1)
            for each in enumerate(entry.listed for entry in setup.rosters[side].entries)
        ]
        lead = {"pilot": None, "a": 0, "b": 1}.get(
            self.rules.first, int(TurnDice(self.keys, 0, 0).uniform(2)[0] >= 1 << 31)
        )
        self.order = sorted(
            boats,
            key=lambda b: (
                lead is not None and b.side != lead,
                -b.sheet.pilot,
                -int(TurnDice(self.keys, 0, b.side, b.who).uniform(1)[0]),
            ),
        )
        self.many = len(boats) >= self.rules.multi_ship_from
        self.house = House(self)
        for boat in boats:
            boat.tracks = self.house.start(boat)
            boat.near = {
                other
                for other in boats
                if other.side != boat.side and self.rules.start_range == "close"
            }
            boat.closed = bool(boat.near)
        self.last_left, self.outcome, self.by_round = [None, None], None, []
        self.hand_turns = [0, 0]
        self.acting, self.supporter, self.helpers = None, None, []
        holders = [
            side for side in (self.order[0].side, 1 - self.order[0].side) if self.holds(side)
        ]
        self.first_hand = (holders[0], 0) if holders else None  # the side, and the round

    def holds(self, side):
        return any(boat.hand for boat in self.present(side))

    def present(self, side):
        return [boat for boat in self.order if boat.side == side and not boat.out]

    def mates(self, boat, afloat=True):
        return [b for b in self.order if b.formation == boat.formation and not (afloat and b.out)]

    def fact(self, boat, other, name):
        sheet = boat.sheet
        facts = {
            "guard": lambda: max(sheet.pilot, sheet.physique),
            "edge": lambda: (
                sheet.shoot
                + self.fact(boat, other, "guard")
                - other.sheet.shoot
                - self.fact(other, boat, "guard")
                + self.fact(boat, other, "allies")
                - self.fact(other, boat, "allies")
            ),
            "invokes": lambda: boat.bank,
            "bank_full": lambda: boat.bank == self.rules.max_invokes,
            "fate_points": lambda: boat.fate,
            "upper_hand": lambda: boat.hand,
            "can_absorb": lambda: boat.can_absorb,
            "stress_left": lambda: boat.stress_left,
            "free_boxes": lambda: len(boat.boxes),
            "free_consequences": lambda: len(boat.slots),
            "consequences_taken": lambda: len(boat.worth) - len(boat.slots),
            "consequences": lambda: len(boat.worth),
            "crippled": lambda: bool(boat.worth) and not boat.slots,
            "wounds": lambda: 100 * boat.used // max(boat.whole, 1),
            "engaged": lambda: any(not b.out for b in boat.near),
            "has_closed": lambda: boat.closed,
            "near_merchant": lambda: any(b.sheet.merchant and not b.out for b in boat.near),
            "allies": lambda: sum(b is not boat for b in self.present(boat.side)),
            "formation_size": lambda: len(self.mates(boat)),
            "place": lambda: self.mates(boat).index(boat) + 1,
            "supporters": lambda: len(boat.crew[1:]),
            "supports_left": lambda: (
                len(self.acting.crew) - self.acting.crew.index(self.supporter)
                if self.supporter
                else 0
            ),
            "helpers": lambda: len(self.helpers),
            "pilot_help": lambda: len(self.helping(boat, "pilot")),
            "shoot_help": lambda: len(self.helping(boat, "shoot")),
            "can_move": lambda: not any(b.acted for b in self.mates(boat, afloat=False)),
        }
        if name in facts:
            return facts[name]()
        return getattr(self.rules, name, getattr(sheet, name, boat.tracks.get(name, 0)))

    def names(self, me, other, **more):
        theirs = Names(lambda name: self.fact(other, me, name))
        return Names(
            lambda name: self.fact(me, other, name),
            enemy=theirs,
            ally=theirs,
            round=self.round,
            rounds_left=self.rules.max_rounds - self.round,
            range="close" if other in me.near else "long",
            **more,
        )

    def rules_for(self, boat, question):
        restricted = bool(self.matchup.scene) or not self.rules.allow_escape or self.house.forbids
        rules = rules_of(self.matchup.sides[boat.side].strategy, QUESTIONS, question)
        resorts = [{"do": each} for each in (*self.house.actions, "advantage", "hold")]
        return rules + resorts * bool(question == "action" and restricted)

    def ask(self, question, me, other, legal=lambda option, rule: True, purpose=None, **more):
        def below(limit):
            return int(self.dice.below(PURPOSES[purpose or question], limit)[0])

        return decide(self.rules_for(me, question), self.names(me, other, **more), legal, below)[1]

    def pick(self, question, me, candidates):
        merit = {
            "weakest": lambda b: -b.can_absorb,
            "most_dangerous": lambda b: (b.sheet.shoot, b.hand),
            "best_gun": lambda b: b.sheet.shoot,
            "spread": lambda b: -b.targeted,
        }
        for rule in self.rules_for(me, question):
            fit = [
                b
                for b in candidates
                if value(rule.get("when", "true"), self.names(me, b))
                and (b.hand or rule["do"] != "holder")
            ]
            if fit:
                return (
                    None
                    if rule["do"] == "keep"
                    else max(fit, key=merit.get(rule["do"], lambda b: 0))
                )
        return None

    def bonus(self, me, other, to, supporter=None):
        names, is_skill = self.names(me, other), to in (*PERSONAL, "physique")
        whose = supporter and [supporter.name] + [""] * (not is_skill)
        return sum(
            m.add
            for m in me.modifiers
            if m.to == to
            and (not whose or m.character in whose)
            and (not m.when or value(m.when.text, names))
        )

    def skill(self, me, other, name, supporter=None):
        if name == "guard":
            return max(self.skill(me, other, each, supporter) for each in ("pilot", "physique"))
        own = getattr(supporter, name, getattr(me.sheet, name, me.craft))
        return own + self.bonus(me, other, name, supporter)

    def can_help(self, boat, character, skill):
        return getattr(character, str(skill), 0) >= 1 and boat.suppliers.get(skill) is not character

    def helping(self, boat, skill):
        return [e for e in self.helpers if boat is self.acting and self.can_help(boat, e, skill)]

    def added(self, me, other, action, skill):
        """To the actor's roll: its modifiers, and any help."""
        if supporter := self.supporter:
            return sum(self.bonus(me, other, to, supporter) for to in (action, "support"))
        for each in (helpers := self.helping(me, skill)):
            me.counts[f"character_{me.crew.index(each) + 1}_useful"] += 1
        return self.bonus(me, other, action) + len(helpers)

    def throw(self, number, me, other, action, margin_for):
        """The actor's dice, the defender's, or those against return fire, after any reroll."""

        def dice(purpose):
            return int((*self.dice.fudge_pair(purpose), self.dice.fudge_third())[number][0])

        self.paid, rolled = 0, dice(0)
        if not self.rules.rerolls or not (me.bank or min(me.fate, self.rules.fate_points_per_roll)):
            return rolled
        margin = margin_for(rolled)
        seen = {
            "action": action,
            "margin": margin,
            "all_in": margin + self.rules.invoke_bonus * (me.bank - other.bank),
            "dice": rolled,
            "defending": number > 0,
        }
        purpose = f"reroll {('invoke', 'defend', 'return_fire')[number]}"
        if self.ask("reroll", me, other, purpose=purpose, **seen) == "keep":
            return rolled
        self.paid = int(not me.bank)
        me.bank, me.fate = me.bank - 1 + self.paid, me.fate - self.paid
        me.counts.update(rerolls=1, spent=1 - self.paid, fate_points=self.paid)
        return dice(PURPOSES["new dice"])

    def spend(self, question, me, other, action, margin, harm):
        """Try each number of invokes in turn until the rule's goal is met."""
        rules, way = self.rules, 1 if question == "invoke" else -1
        all_in = margin + rules.invoke_bonus * (me.bank - other.bank)
        names, amounts = self.names(me, other, action=action, margin=margin, all_in=all_in), {}
        works = 0 if action == "advantage" or (action == "escape" and rules.escape_on_tie) else 1
        works = self.house.succeeds_at(action) if action in self.house.actions else works
        harms, opposed = action in (*ATTACKS, "return_fire"), action != "return_fire"
        goals = {
            "to_succeed": lambda m: m >= works,
            "for_style": lambda m: m >= rules.style_margin,
            "to_sink": lambda m: not harms or harm(m) > other.can_absorb,
            "to_stop": lambda m: harm(m) <= 0 if harms else m < works,
            "reduce": lambda m: harm(m, armed=False) <= 0 if harms else m < works,
            "to_deny_style": lambda m: not opposed or m < rules.style_margin,
            "to_hold_off": lambda m: not opposed or m <= -rules.style_margin,
            "to_spare_hull": lambda m: not harms or harm(m) <= me.stress_left,
            "to_survive": lambda m: not harms or harm(m) <= me.can_absorb,
        }

        def legal(option, rule):
            keep, by = (value(rule.get(key, 0), names) for key in ("keep", "by"))
            may = max(me.bank - keep, 0)
            if value(rule.get("fate_points", "false"), names) and not keep:
                may += min(me.fate, rules.fate_points_per_roll - self.paid)
            amount = {"none": 0, "one": min(may, 1), "all": may, "random": may}.get(option)
            if amount is None:
                goal = goals[option]
                enough = (
                    n for n in range(may + 1) if goal(margin + way * (n * rules.invoke_bonus - by))
                )
                amount = next(enough, may if option == "reduce" else 0)
            amounts[option] = amount
            return amount > 0 or option in ("none", "random")

        option = decide(self.rules_for(me, question), names, legal, None)[1]
        amount = amounts[option]
        if option == "random":
            amount = int(
                self.dice.below(PURPOSES["return_fire" if not opposed else question], amount + 1)[0]
            )
        banked = min(amount, me.bank)
        me.bank, me.fate = me.bank - banked, me.fate - (amount - banked)
        me.counts.update(spent=banked, fate_points=amount - banked)
        return amount * rules.invoke_bonus

    def roll(self, action, me, foe):
        """Returns the margin, having dealt any hits; and the invokes that consequences give."""
        rules, close = self.rules, foe in me.near
        pairs = [("shoot", "guard") if action in ATTACKS else ("pilot", "pilot")]
        if action == "advantage":
            guile = self.skill(me, foe, "guile", self.supporter) > 0 and (close or rules.flags)
            pairs = [("shoot", "guard"), ("pilot", "pilot")] + [("guile", "nerve")] * guile
        mine, theirs, skill = max(
            ((self.skill(me, foe, a, self.supporter), self.skill(foe, me, b), a) for a, b in pairs),
            key=lambda p: p[0] - p[1],
        )
        mine += self.added(me, foe, action, skill) + rules.rake_bonus * (action == "rake")
        if action in ATTACKS:
            mine, theirs = (
                mine - (0 if close else rules.long_range_penalty),
                theirs + self.bonus(foe, me, "defence"),
            )
        holds = me.hand and not (action == "rake" and rules.rake_spends_upper_hand)

        def hit(margin, armed=True):
            cost = rules.style_costs_shift and margin >= rules.style_margin and not holds
            return max(armed_hit(margin, me, foe, armed) - cost, 0)

        def backfire(margin, armed=True):
            capped = foe.sheet.merchant and rules.merchant_cap == "after"
            return armed_hit(min(margin, foe.sheet.shoot) if capped else margin, foe, me, armed)

        own = self.throw(0, me, foe, action, lambda dice: mine + dice - theirs)
        invoked = self.spend("invoke", me, foe, action, mine + own - theirs, hit)
        margin = mine + own + invoked - theirs
        margin -= self.throw(1, foe, me, action, lambda dice: margin - dice)
        margin -= self.spend("defend", foe, me, action, margin, hit)
        if action not in ATTACKS:
            return margin, 0, 0
        suffered, boosts = 0, (0, 0)
        if action == "broadside":
            back = mine + own + invoked * rules.invokes_return + rules.return_fire_bonus
            back = (
                min(back, foe.sheet.shoot)
                if foe.sheet.merchant and rules.merchant_cap == "before"
                else back
            )
            back -= self.skill(me, foe, "physique") + self.bonus(me, foe, "return_fire")
            back -= self.throw(2, me, foe, "return_fire", lambda dice: back - dice)
            back -= self.spend("defend", me, foe, "return_fire", back, backfire)
            suffered = backfire(back)
            if rules.return_fire_boosts:
                boosts = back <= -rules.style_margin, back >= 0 and not armed_hit(back, foe, me)
            me.counts.update(
                broadside_suffered=suffered, broadside_backfires=int(suffered > hit(margin))
            )
        me.counts[f"{action}_dealt"] += hit(margin)
        me.counts.update(
            {f"{action}_hits": int(hit(margin) > 0)}, dealt=hit(margin), taken=suffered
        )
        foe.counts.update(dealt=suffered, taken=hit(margin))
        me.hand = holds
        consequences = foe.take(hit(margin)), me.take(suffered)
        me.counts[f"{action}_sinks"] += foe.out == "sunk"
        me.counts[f"{action}_self_sunk"] += me.out == "sunk"
        return margin, consequences[0] + boosts[0], consequences[1] + boosts[1]

    def gain(self, boat):
        boat.counts["gains"] += 1
        self.first_hand = self.first_hand or (boat.side, self.round)
        boat.hand = True
        self.take_hand(boat, "steals")
        for other in self.order:
            other.hand = other is boat or (other.hand and self.many)

    def take_hand(self, boat, counted):
        if holders := [b for b in self.present(1 - boat.side) if b.hand]:
            self.pick("steal", boat, holders).hand = False
            boat.counts[counted] += 1

    def style(self, boat, other):
        """Returns the boosts that it comes to."""
        if boat.out:
            return 0
        if not boat.hand:
            self.gain(boat)
        elif (
            self.many
            and any(b.hand for b in self.present(other.side))
            and self.ask("strip", boat, other, action=self.rolled, margin=self.margin) == "strip"
        ):
            self.take_hand(boat, "strips")
        else:
            return 1
        return 0

    def held_off(self, foe, me):
        return self.style(foe, me) if self.rules.defence_takes_upper_hand else 1

    def approach(self, margin, me, foe):
        """Returns whether the range closes, having given the awards."""
        great = self.rules.style_margin
        if margin >= great:
            me.earn(self.style(me, foe) if self.ask("reward", me, foe) == "style" else 1)
        if margin > 0:
            return True
        if margin == 0:
            closes = self.ask("range", foe, me) == "close"
            (foe if closes else me).earn(1)
            return closes
        if self.rules.succeed_at_cost and self.ask("cost", me, foe) == "pay":
            foe.earn(self.style(foe, me) if self.ask("reward", foe, me) == "style" else 1)
            return True
        foe.earn(self.held_off(foe, me) if margin <= -great else 1)
        return self.ask("range", foe, me) == "close"

    def contest(self, action, me, foe):
        """Returns whether the action did what it is for."""
        great = self.rules.style_margin
        margin, mine, theirs = self.roll(action, me, foe)
        self.rolled, self.margin = action, margin
        if action == "close":
            return self.approach(margin, me, foe)
        slipped = action == "escape" and margin == 0 and self.rules.escape_on_tie
        mine += (
            margin >= 0
            if action == "advantage"
            else (action in ATTACKS and margin >= 0 and not armed_hit(margin, me, foe))
        )
        if margin >= great and action in ("advantage", "escape"):
            mine += self.style(me, foe)
        if margin >= great and action in ATTACKS:
            self.style(me, foe)  # which earns no boost
        theirs += self.held_off(foe, me) if margin <= -great else slipped
        for boat, earned in ((me, mine), (foe, theirs)):
            boat.earn(0 if boat.out else int(earned))
        return margin > 0 or slipped

    def may_flee(self, me, target):
        text = self.matchup.scene and self.matchup.scene.written[f"{'ab'[me.side]}_may_flee"]
        return value(text, self.names(me, target)) if text else self.rules.allow_flee

    def standing(self, side):
        """As the scene's referee wants each ship."""
        return [
            scene.Standing(
                b.out not in (None, "fled"),
                b.out == "fled",
                b.sheet.merchant,
                b.used,
                max(b.whole, 1),
                b.tracks,
            )
            for b in self.order
            if b.side == side
        ]

    def legal(self, action, me, target):
        close, house = target in me.near, self.house
        reach = close or self.rules.long_range_penalty is not None
        if action == "break_away":
            return len(self.matchup.sides[me.side].ships) > 1 and self.legal("escape", me, target)
        if action == "hold" and not any(
            self.legal(each, me, target) for each in (*house.actions, "advantage")
        ):
            return True
        legal = {
            "rake": reach and me.hand,
            "broadside": reach,
            "close": not close,
            "escape": close and self.rules.allow_escape,
            "flee": self.may_flee(me, target) and not self.fact(me, target, "engaged"),
            **dict.fromkeys(("advantage", "hold", "concede"), True),
        }
        if action in house.actions:
            legal[action] = house.holds(house.actions[action], me, target)
        return legal.get(action) and not house.forbidden(action, me, target)

    def action(self, me, target, purpose=None):
        return self.ask(
            "action", me, target, lambda option, rule: self.legal(option, me, target), purpose
        )

    def turn(self, me):
        self.dice = TurnDice(self.keys, self.round, me.side, me.who)
        self.acting, self.helpers = me, []
        if (
            self.many
            and me.hand
            and not me.acted
            and (ally := self.pick("pass", me, [b for b in self.present(me.side) if not b.hand]))
        ):
            me.hand, ally.hand = False, True
            me.counts["passes"] += 1
        target = self.pick("target", me, self.present(1 - me.side))
        target.targeted += not me.acted
        self.house.fire("turn", me, target)
        for member, character in enumerate(me.crew[1:], 1):
            if not (me.out or target.out or scene.decided(self)):
                self.dice = TurnDice(self.keys, self.round, me.side, me.who, member)
                self.supporter = character
                self.support(me, target, member)
        self.dice, self.supporter = TurnDice(self.keys, self.round, me.side, me.who), None
        if not (me.acted or me.out or target.out or scene.decided(self)):
            self.margin = 0
            action, takers = self.act(me, target)
            for boat in takers:
                self.house.fire(action, boat, target, self.margin)
        for boat in self.order:
            if not boat.left and boat.out:
                boat.left = True
                self.last_left[boat.side] = None if self.present(boat.side) else boat.out

    def support(self, me, target, member):
        house, character, bank, before = self.house, self.supporter, me.bank, me.counts.copy()

        def legal(option, rule=None):
            if option == "advantage" or house.actions.get(option, {}).get("support"):
                return self.legal(option, me, target)
            return option in ("prepare", "help", "hold")

        def of_character(name):
            if name.startswith("helps_"):
                return self.can_help(me, character, name.removeprefix("helps_"))
            return getattr(character, name)

        for name in house.actions:
            me.counts[f"rule_{name}_legal"] += bool(legal(name))
        option, worked = (
            self.ask("support", me, target, legal, character=Names(of_character)),
            False,
        )
        if option == "help":
            self.helpers.append(character)
        elif option == "advantage":
            self.contest(option, me, target)
        elif option == "prepare":
            margin = self.skill(me, target, "craft", character) + int(self.dice.fudge_pair()[0][0])
            margin += self.bonus(me, target, "support", character) - self.rules.prepare_difficulty
            self.rolled, self.margin = option, margin
            me.earn((margin >= 0) + (margin >= self.rules.style_margin and self.style(me, target)))
        elif option != "hold":
            me.counts[f"rule_{option}_used"] += 1
            margin = house.roll(option, me, target)
            worked = "roll" not in house.actions[option] or margin >= house.succeeds_at(option)
        new = me.counts - before
        own = {
            "turns": 1,
            f"took_{option}": 1,
            "useful": bool(me.bank > bank or new["gains"] or new["strips"] or worked),
        }
        me.counts.update({f"character_{member + 1}_{key}": int(n) for key, n in own.items()})
        if option in house.actions:
            house.apply_action(option, me, target, margin)
            house.fire(option, me, target, margin)

    def act(self, me, target):
        """Returns the action, and the ships that took it."""
        rules, enemies = self.rules, self.present(1 - me.side)
        held = [self.holds(side) for side in (0, 1)]
        action = self.action(me, target)
        for name in self.house.actions:
            me.counts[f"rule_{name}_legal"] += bool(self.legal(name, me, target))
        if action in ("close", "escape") and not self.fact(me, target, "can_move"):
            action = "advantage" if self.legal("advantage", me, target) else "hold"
        movers = self.mates(me, afloat=False) if action in ("close", "escape") else [me]
        counted = "escape" if action == "break_away" else action
        for boat in movers:
            boat.acted = True
            boat.counts[
                f"rule_{action}_used" if action in self.house.actions else counted
            ] += not boat.out
        for side in (0, 1):
            self.hand_turns[side] += held[side] * sum(not boat.out for boat in movers)
        roller = min((b for b in movers if not b.out), key=lambda b: self.skill(b, target, "pilot"))
        if action == "close":
            if self.contest(
                "close",
                roller,
                min(self.mates(target), key=lambda b: self.skill(b, roller, "pilot")),
            ):
                for boat in movers:
                    for other in self.mates(target, afloat=False):
                        boat.near.add(other)
                        other.near.add(boat)
                        boat.closed = other.closed = True
        elif action in ("escape", "break_away"):
            willing = [
                b for b in enemies if b in me.near and self.ask("escape", b, roller) == "oppose"
            ]
            if not willing or self.contest(
                "escape", roller, max(willing, key=lambda b: self.skill(b, roller, "pilot"))
            ):
                for boat in self.order:
                    boat.near = set() if boat in movers else boat.near - set(movers)
                me.formation = object() if action == "break_away" else me.formation
        elif action == "flee":
            if self.contest("flee", me, max(enemies, key=lambda b: self.skill(b, me, "pilot"))):
                me.out, me.hand = "fled", False
        elif action == "concede":
            me.out, me.hand = "conceded", False
        elif (
            action in ATTACKS
            and rules.concede == "interrupt"
            and self.action(target, me, "concede") == "concede"
        ):
            target.out, target.hand = "conceded", False
            target.counts["concede"] += 1
        elif action in self.house.actions:
            self.margin = self.house.roll(action, me, target)
            self.house.apply_action(action, me, target, self.margin)
        elif action != "hold":
            self.contest(action, me, target)
        return counted, movers

    def split(self, side):
        if len(self.matchup.sides[side].ships) <= 3 and not self.rules.small_sides_split:
            return
        wants = [boat for boat in self.present(side) if self.ask("split", boat, boat) == "split"]
        for formation in {boat.formation for boat in wants}:
            leaving = [boat for boat in wants if boat.formation == formation]
            if len(leaving) < len(self.mates(leaving[0])):
                new = object()
                for boat in leaving:
                    boat.formation = new

    def play(self):
        self.outcome = self.fight()
        return self.outcome

    def fight(self):
        """Returns the outcome."""
        while self.round < self.rules.max_rounds:
            self.round += 1
            self.by_round.append(
                {f"{key}.upper_hand": self.holds(side) for side, key in enumerate("ab")}
            )
            if found := scene.decided(self):
                return found
            for side in (0, 1):
                self.split(side)
            for boat in self.order:
                boat.acted = False
            for boat in self.order:
                if not boat.out:
                    self.turn(boat)
                if found := scene.decided(self):
                    return found
                a, b = self.last_left
                if a or b:
                    return (
                        "stalemate"
                        if "fled" in (a, b)
                        else "both_lost"
                        if a and b
                        else "b"
                        if a
                        else "a"
                    )
        return scene.undecided(self)

    def counts(self, side):
        boats, won = [boat for boat in self.order if boat.side == side], self.outcome == "ab"[side]
        wounds = sum(100 if b.out == "sunk" else self.fact(b, b, "wounds") for b in boats)
        consequences = sum(self.fact(b, b, "consequences_taken") for b in boats if b.out != "sunk")
        first, round_ = self.first_hand or (None, 0)
        ends = Counter(
            left=sum(b.bank for b in boats),
            sunk=sum(b.out == "sunk" for b in boats),
            out=sum(b.out not in (None, "fled") for b in boats),
            won_wounded=won and any(b.counts["wounded"] for b in boats),
            first=self.order[0].side == side,
            wounds=wounds,
            won_wounds=won * wounds,
            won_consequences=won * consequences,
            won_unhurt=won and not wounds,
            hand_turns=self.hand_turns[side],
            first_hand=first == side,
            first_hand_round=(first == side) * round_,
            won_first_hand=won and first == side,
        )
        return sum((boat.counts for boat in boats), ends)
