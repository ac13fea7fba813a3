"""The tools of the six roles, an app a module."""
