"""Decides which patches this process needs, applies them and undoes them. It names no package and no patch.

The engine may be loaded while a module of the standard library is half imported. So, at the top of a file, it imports
only what the interpreter has loaded before any program starts; the rest is imported where it is used.
"""
