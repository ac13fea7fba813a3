"""Runs of a team in an environment, with and without memory."""
