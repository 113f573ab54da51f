"""The rows that release 0.1.0 derived from lxml's tree. Only migrations may import this package."""
