# @package _global_
# Photos, paintings and the like.
kind: photos
