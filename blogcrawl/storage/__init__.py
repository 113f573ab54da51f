"""Persistent data: the outputs, and the state that records their contents."""
