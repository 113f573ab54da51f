"""Classification of a page as a post or not."""
