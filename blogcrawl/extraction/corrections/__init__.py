"""Applies a user's annotations to the blogs that they were made on. `training.corrections` fits them."""
