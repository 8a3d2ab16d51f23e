"""Strategies as users write them, and as they are played and told."""
