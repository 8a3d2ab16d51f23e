"""Shipboard combat for Exalted: tempo, bilge and pools of d10."""
