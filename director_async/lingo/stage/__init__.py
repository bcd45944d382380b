"""A playing movie as its scripts see it: casts, members, sprites and windows."""
