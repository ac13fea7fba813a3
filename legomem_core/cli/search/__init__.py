"""Commands that retrieve."""
