"""Searching a large bank through LanceDB's indexes."""
