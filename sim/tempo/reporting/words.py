"""The tempo system's terms, for a reader who has not seen the rules."""

TRAITS = {
    "weight": ("lightest", "heaviest"),
    "crew_size": ("least crewed", "most crewed"),
    "officers": ("shortest of officers", "richest in officers"),
}
HEADLINES = {"fight": "Who wins a fight?", "escape": "Who gets away?"}
PLAINLY = {
    "fight": "If both are afloat after {} rounds, the less hurt one wins.",
    "escape": "A ship starts alongside its enemy, and has {} rounds to reach extreme range and leave.",
}
GLOSSARY = {
    "tempo": "The points that a ship earns each turn, and spends to move, shoot, ram or board.",
    "bilge": "Water aboard. Hits and wear add to it; with too much, a ship floods and loses health.",
    "starved": "Without the tempo for what it wanted to do.",
    "wear": "The bilge that a ship takes each turn, just for its weight.",
    "deed": "What a captain or an officer does with their own turn, such as bailing or aiming.",
    "magnitude": "A crew's health, in a boarding.",
}
