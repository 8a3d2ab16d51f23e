"""Playing many battles: in chunks, on workers, and into tallies."""
