"""Purging a bank, and finding what is wrong with it."""
