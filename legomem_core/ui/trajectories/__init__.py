"""The widgets of the Trajectories page."""
