"""The generators of the files in volumes/."""
