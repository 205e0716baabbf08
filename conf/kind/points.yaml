# @package _global_
# Rows of numbers.
kind: points
