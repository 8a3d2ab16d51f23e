"""The questions that the commands ask, each answered as a result."""
