# @package _global_
# Read from the data: points; photos, if they have at least 32 pixels a side and no palette; else pictures.
kind: auto
