"""Playing many Fate battles at once."""
