"""The orchestrator and its agents."""
