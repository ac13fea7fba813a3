"""Chosen units as the text of a prompt."""
