"""Both models in plain PyTorch: the numbers that Polymath must match, and the speed that it must beat."""
