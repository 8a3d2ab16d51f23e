"""Battles: dice, rule systems and the batch runner. Not public: use `weathergage`."""

VERSION = "0.1.0"
