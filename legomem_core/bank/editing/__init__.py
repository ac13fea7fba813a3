"""A unit or a skill as the forms of Review change it."""
