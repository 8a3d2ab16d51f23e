"""Scenes: what each side is trying to do, and who has done it."""
