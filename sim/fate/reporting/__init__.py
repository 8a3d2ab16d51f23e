"""What results say of Fate battles."""
