"""Reading a bank: search, lists and reports."""
