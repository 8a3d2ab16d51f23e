"""What a sheet may call each thing, in English and as Fari's translated templates do."""

import re
import unicodedata


def words_in(label: str) -> set[str]:
    """Without capitals or accents."""
    letters = unicodedata.normalize("NFKD", label.casefold())
    return set(re.findall(r"[^\W\d_]+", re.sub("[\u0300-\u036f]", "", letters)))


def says(label: str, words: str) -> bool:
    return not words_in(label).isdisjoint(words.split())


# For each field, its skills in groups. The first group in which the sheet has a rating counts.
SKILLS = {
    "pilot": (
        "pilot piloting sail sails sailing seamanship helm",
        "drive driving conducir conduite fahren guidare conducao",
    ),
    "shoot": ("shoot shooting gunnery guns cannon cannons disparar tir schiessen sparare atirar",),
    "guile": (
        "guile",
        "provoke deceive deceit intimidation provocar enganar tromperie provozieren tauschung "
        "provocare raggirare",
    ),
    "nerve": (
        "nerve",
        "will willpower discipline empathy voluntad empatia volonte empathie wille volonta vontade",
    ),
}
OF_A_SHIP = {
    "physique": ("physique hull fisico kraft vigor", "endurance"),
    "weapon": ("weapon",),
    "armour": ("armour armor",),
}
# Those of Fate Accelerated, and then of Dresden Files Accelerated.
APPROACHES = {
    "pilot": "quick haste",
    "shoot": "forceful force",
    "guile": "sneaky flashy flair guile",
    "nerve": "careful focus",
}
SKILL_SECTIONS = "skill skills approaches habilidades competences fertigkeiten abilita pericias"
STUNTS = "stunt stunts extras proezas prouesses talenti facanhas"
FATE_POINTS = "fate fp fatepunkte destino"

STRESS = "stress estres estresse"
HULL = "hull ship"
PHYSICAL = "physical physique fisico korperlich"
PERSONAL = "mental mentale geistig social morale composure wealth corruption crew"
CONSEQUENCES = "consequence consequences consecuencias konsequenzen conseguenze consequencias"
WORTHS = {
    2: "mild leve legere leichte lieve suave",
    4: "moderate moderada moderee mittlere moderato",
    6: "severe grave schwere severa",
    8: "extreme extrema estrema",
}


def worth_named(label: str) -> int | None:
    return next((worth for worth, words in WORTHS.items() if says(label, words)), None)
