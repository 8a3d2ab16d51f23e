"""Voyages: one party in several battles, with what it carries from each into the next."""
