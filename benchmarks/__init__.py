"""Speed, memory and coverage, measured as ratios within one run: `make bench`."""
