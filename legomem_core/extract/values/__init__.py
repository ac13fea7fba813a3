"""Where the values in calls come from."""
