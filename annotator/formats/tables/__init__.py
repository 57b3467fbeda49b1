"""CSV and Excel, read and written: utterances, segments, sessions and metadata."""
