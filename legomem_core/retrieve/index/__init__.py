"""Approved units, held ready for search."""
