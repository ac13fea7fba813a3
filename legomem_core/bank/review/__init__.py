"""The flags of every unit, and the lists that a curator works through."""
