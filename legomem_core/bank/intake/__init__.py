"""How runs enter a bank and become units."""
