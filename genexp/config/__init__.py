"""Composes configs and applies overrides. The only package that touches Hydra's internals."""
