# @package _global_
# Follows gan_photos. A few pictures cannot fill a long code, whose space would hold blends of them.
model:
  code_size: 16
