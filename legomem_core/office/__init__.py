"""The office environment."""
