"""Trajectories to units, and checks of units against their sources."""
