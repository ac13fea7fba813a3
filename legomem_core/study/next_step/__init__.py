"""The next step of a logged run, proposed without and with memory. No tool is run."""
