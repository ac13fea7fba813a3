"""Retrieval for a team: the orchestrator's units, and each agent's under three variants."""
