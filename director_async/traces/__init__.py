"""Tools that work on traces alone: read, check, compare and draw them."""
