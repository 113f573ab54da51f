"""Takes an HTML page through sampling and the item pipelines, and records the result in the frontier."""
