"""Switches and ships' fields, and the keys by which users set them."""
