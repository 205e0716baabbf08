number: 14
part: Autoencoders and the VAE
claim: Without the KL term, the variance collapses.
idea: >-
  Noise in the code can only hurt reconstruction, so an encoder that may choose its variance chooses none, and
  the VAE is an autoencoder again. The KL term pulls each variance towards 1, and each mean towards 0.
equations:
  With \(m\) the mean and \(s\) the log-variance, the term is: |-
    \text{KL}(q(z | x) \, \| \, N(0, I))
    {} = \frac{1}{2} \sum_i (e^{s_i} - (1 + s_i) + m_i^2)
setup: The same VAE learns digits with the term and without it.
common: >-
  model=vae network=mlp model.network.encoder_widths=[256] model.network.decoder_widths=[256] module.lr=2e-3
  evaluation.score=reconstruction trainer.max_steps=2000 trainer.val_check_interval=200
arms:
  with_kl: {label: With the KL term, overrides: model.beta=1}
  without: {label: "Control: without it", overrides: model.beta=0}
tests:
  - {score: code_variance, goal: max, arm: with_kl, beats: without}
scores:
  code_variance: the mean of \(e^s\)
  reconstruction: \(-\log P(x | z)\), in nats
  kl: the KL term, in nats, whether or not it was trained on
  frechet_classifier: distance between decoded random codes and real digits
figures:
  samples: Random codes, decoded.
charts:
  - diagram: kl_penalty
    caption: The penalty is least at \(s = 0\), a variance of 1. To the left it rises only gently.
  - of: {code_variance: variance of the code}
    logarithmic: true
    caption: Each line of the grid is a factor of ten. Without the term, nothing stops the fall.
explanation:
  - >-
    Without the term, the variance falls to {{without.code_variance}}. Reconstruction gains by that: it costs
    {{without.reconstruction}} nats, against {{with_kl.reconstruction}}. But the codes now lie far from \(N(0, I)\), so a random code is
    one that the decoder has never met, and it draws a faint smudge.
  - >-
    With the term, the variance is {{with_kl.code_variance}}, which is far from 1. It should be. The term pulls towards 1 and
    reconstruction towards 0, and the variance rests where they balance. A variance of 1, with a mean of 0, would be a code
    that says nothing about the picture. This one pays {{with_kl.kl}} nats to say something. What must fill \(N(0, I)\) is
    all the pictures' small clouds together, and not each one alone.
full:
  needs: [MNIST]
  common: model=vae data=mnist data.root={data} evaluation.score=reconstruction trainer.max_steps=30000
