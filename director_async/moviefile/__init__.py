"""Reads Director movie and cast files into plain data."""
