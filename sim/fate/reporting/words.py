"""Fate's terms, for a reader who has not seen the rules."""

TRAITS = {
    "pilot": ("clumsiest", "nimblest"),
    "shoot": ("worst shot", "best shot"),
    "physique": ("frailest", "toughest"),
}
HEADLINES = {"fight": "Who wins a fight?", "escape": "Who gets away?"}
PLAINLY = {
    "fight": "In a fight neither ship may run. If both are afloat after {} rounds, the less hurt one wins.",
    "escape": "A ship starts alongside its enemy, and has {} rounds to break away and leave.",
}
GLOSSARY = {
    "broadside": "An attack that any ship may make, but that draws the target's return fire.",
    "return fire": "The hit that comes back at a ship that fires a broadside.",
    "rake": "An attack that draws no return fire. It needs the upper hand.",
    "upper hand": "The better position. A ship gains it by winning a roll by three or more.",
    "invoke": "A bonus that a ship earns, banks up to a cap, and spends on a roll. It is Fate's tempo.",
    "shift": "One point of harm.",
    "consequence": "A lasting wound, taken when the hull's stress boxes cannot absorb a hit.",
    "advantage": "An action that earns invokes, and perhaps the upper hand.",
}
