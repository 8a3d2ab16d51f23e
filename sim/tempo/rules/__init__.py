"""The tempo rules as tables and plain functions, with nothing of a battle under way."""
