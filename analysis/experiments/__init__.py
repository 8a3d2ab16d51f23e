"""What every question needs to play battles: a lab, experts, and contrasts on the same dice."""
