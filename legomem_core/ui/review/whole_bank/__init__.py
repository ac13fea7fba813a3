"""What is settled once for the bank, and not unit by unit."""
