"""The account of a log: what was read, what was passed over, and what was not understood."""
