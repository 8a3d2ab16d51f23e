"""`tune` under strong play: its time, and whether its proposals hold under `solve`."""

from functools import partial

import weathergage as wg
from benchmarks import plain_duel
from benchmarks.measure import empty_cache, run, seconds, show

GRID = (
    "long_range_penalty=none,0,2",
    "sloop.shoot=2..6",
    "galleon.physique=1..5",
    "max_invokes=1,3",
)
# The last played no part in choosing how to search.
ASKED = {
    "a grid of 150": ["sloop", "galleon", "--expert", "--vary", *GRID],
    "no ranges": ["sloop", "galleon", "--expert"],
    "rules only": ["sloop:optimal", "galleon:optimal", "--rules-only"],
    "a short fight": ["sloop", "frigate", "--scene", "fight", "--rounds", "4..9"],
}


def fixed(name: str) -> None:
    with empty_cache():
        (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
        ran = run("tune", *ASKED[name], "--json")
        proposals, search = ran.json["proposals"], ran.json["search"]
        show(f"{name}: proposals, from {search['candidates']} candidates", len(proposals), least=1)
        most = 600 if search["vary"] else None
        show("  in millions of compiled battles", 5 * ran.seconds / loop, most=most)
        show("  in seconds", ran.seconds)
        sides = [f"{each.partition(':')[0]}:optimal" for each in ASKED[name][:2]]
        for each in proposals:
            solved = wg.solve(sides[0], sides[1], rules=each["rules_file"]).to_dict()
            kind = f"{each['size']} points{', in character' * each['in_character']}"
            show(
                f"  {kind}: solved, its distance from 0.5",
                abs(solved["score"]["value"] - 0.5),
                most=0.07,
            )
            show("    and its stalemates", solved["rates"]["stalemate"]["value"], most=0.25)


def fixes() -> None:
    for name in ASKED:
        fixed(name)
