"""`compatshim scan`: sources -> uses -> verdicts from the installed releases -> report."""
