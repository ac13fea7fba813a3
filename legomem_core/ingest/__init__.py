"""Log files to trajectories."""
