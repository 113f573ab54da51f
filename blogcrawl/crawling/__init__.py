"""The crawl of a blog.

loop.py repeats three steps: next_step.py selects a URL, `fetching` obtains its response, and handlers.py
passes that to `discovery`, `pages` or `bulk`. blog.py has the state that all of them share.
"""
