# Logs the norm of each layer's gradient.
gradient_norms:
  _target_: genexp.callbacks.GradientNorms
