"""From tallies to estimates."""
