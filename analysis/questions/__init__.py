"""A folder for each question: its command, the shape of its result, and its view."""
