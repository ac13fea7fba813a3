"""The controls of how to retrieve, which all views share."""
