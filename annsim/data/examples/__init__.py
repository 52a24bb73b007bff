"""Data that comes with annsim: generated sets and sample tables."""
