"""From an error to its cause and its remedy."""
