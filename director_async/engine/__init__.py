"""The main loop. Start with lifecycle.py, which holds the order of events."""
