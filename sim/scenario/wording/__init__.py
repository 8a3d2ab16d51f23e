"""What users describe, told in words that need no manual."""
