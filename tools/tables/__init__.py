"""Generates the tables of moved and removed names from real releases. docs/ecosystem.md describes the method."""
