"""What a large bank keeps so that a new process need not read every unit."""
