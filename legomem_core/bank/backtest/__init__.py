"""Whether memory would have named what passed runs did, found without a model."""
