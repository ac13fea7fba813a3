"""The messages of each API or framework that has a shape of its own."""
