"""`compatshim run`. The launched program imports this package, so it loads nothing by itself."""
