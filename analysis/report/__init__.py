"""The balance report: its sections, its findings and its page."""
