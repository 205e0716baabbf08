# @package _global_
model:
  generator:
    from_input: false
