"""Run configurations, timelines and teaching logic. This package imports no GUI toolkit."""
