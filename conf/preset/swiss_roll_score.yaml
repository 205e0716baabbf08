# @package _global_
# Scores the Swiss roll by its histogram, which needs many points.
evaluation:
  score: jensen_shannon
  samples: 20000
