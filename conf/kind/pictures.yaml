# @package _global_
# Digits, sprites and other small or simple pictures.
kind: pictures
