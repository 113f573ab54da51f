"""The fitting procedure of each model."""
