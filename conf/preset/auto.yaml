# @package _global_
# Those of the model's presets that suit the data and the device.
