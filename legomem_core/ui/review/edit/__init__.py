"""Editing a unit."""
