"""Obtains the response or the stored document for each URL that the loop visits."""
