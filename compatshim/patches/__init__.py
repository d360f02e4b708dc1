"""One folder for each patched package, named as it is imported; in it, one file for each fault."""
