"""The position of one blog's title and body, and its recurring junk, learned without labels."""
