"""The papers' claims, one file a paper. ``ts.claims.bertopic.decide(runs=…)`` gives a table of verdicts."""

from .paper_a import CLAIMS as topic_count
from .paper_b import CLAIMS as bertopic
from .paper_c import CLAIMS as comparison

__all__ = ["bertopic", "comparison", "topic_count"]
