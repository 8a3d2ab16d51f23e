"""House rules that do more than set a number."""
