"""Which unit helped or harmed a run."""
