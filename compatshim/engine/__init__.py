"""Decides which patches this process needs, applies them and undoes them. It names no patch."""
