"""The page that connects an agent to the bank."""
