"""Fits and compares models on annotated pages."""
