"""Renders pages in Chromium. Only `middleware` and `settings` can be imported without the `render` extra."""
