"""Plain data that describes a run. Nothing here imports trio."""
