"""Finding, opening and decoding files."""
