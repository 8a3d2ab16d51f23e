"""What users write, checked and frozen: fields, conditions, strategies and matchups."""
