"""How runs ended, as logs and files of outcomes state it."""
