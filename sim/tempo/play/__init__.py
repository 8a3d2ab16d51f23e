"""Playing many tempo battles at once."""
