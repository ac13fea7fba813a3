"""What stands beside the unit in focus."""
