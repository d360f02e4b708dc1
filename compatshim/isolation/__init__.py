"""Runs work in other processes, which may crash or hang without taking the command along."""
