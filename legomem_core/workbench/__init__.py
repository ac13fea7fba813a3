"""WorkBench (Styles et al., MIT) as an environment. Its data come from a clone of the user."""
