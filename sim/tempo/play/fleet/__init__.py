"""Battles with several ships or any listed characters, whose order of acting varies by lane."""
