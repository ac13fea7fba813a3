"""One task, run without and with memory."""
