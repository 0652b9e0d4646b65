"""The learned feedback step of hflts. Simulating needs only `state` and `policy`, which run in NumPy."""
