"""The sessions of coding agents, which write an event on each line."""
