"""Procedural memory for teams of LLM agents."""
