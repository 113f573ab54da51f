"""The item pipelines, in the order in which they run."""

from blogcrawl.pipelines.deduplication import DeduplicationPipeline
from blogcrawl.pipelines.post import PostPipeline

__all__ = ["DeduplicationPipeline", "PostPipeline"]
