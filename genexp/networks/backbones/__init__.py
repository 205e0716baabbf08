"""Families that give an encoder and a decoder."""
