"""Other renderers, timed on the same scenes."""
