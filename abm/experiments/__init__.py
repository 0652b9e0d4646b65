"""Comparisons, batches and their analysis."""
