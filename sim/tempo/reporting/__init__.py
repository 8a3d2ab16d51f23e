"""What results say of tempo battles."""
