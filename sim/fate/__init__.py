"""Fate naval battles: duels, fleets and the exact solver."""
