"""The interleaving fuzzer: find the timing that breaks a movie, shrink it, and tell its story."""
