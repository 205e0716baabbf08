"""Users' text in a CSV file."""


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
