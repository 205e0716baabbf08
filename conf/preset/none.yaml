# @package _global_
# The model's file as it stands.
