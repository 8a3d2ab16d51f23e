"""`price`: costs that make fleets of equal cost a fair fight, and what no cost can mend."""
