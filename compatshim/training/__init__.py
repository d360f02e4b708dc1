"""Runs a program for a few training steps and reports on them, for `try` and `compare`."""
