"""Many tasks under several arms."""
