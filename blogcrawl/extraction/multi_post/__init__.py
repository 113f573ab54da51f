"""Pages that hold several whole posts, none of which has a page of its own."""
