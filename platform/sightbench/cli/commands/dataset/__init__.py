"""Import, inspect, export and delete datasets."""
