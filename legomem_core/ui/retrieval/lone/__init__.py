"""Retrieval for an agent that works alone: one text, for a task or at a turn of a logged run."""
