"""Launches sweeps, and compares runs in tables and pages."""
