"""Scenarios to play with `director-async run director_async.examples.NAME`."""
