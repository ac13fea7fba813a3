"""The manual, served beside the pages."""
