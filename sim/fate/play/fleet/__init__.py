"""Fate battles of more than two ships."""
