"""What battles mean: estimates, experiments, figures and the report. Not public."""
