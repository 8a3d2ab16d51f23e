"""What every rule system is built on. It knows no rules."""
