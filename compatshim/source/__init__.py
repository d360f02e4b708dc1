"""Reads Python without running it."""
