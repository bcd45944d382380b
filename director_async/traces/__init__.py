"""Tools that work on traces alone."""
