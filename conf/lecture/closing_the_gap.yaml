number: 17
part: Autoencoders and the VAE
claim: With the decoder fixed, training the encoder closes the gap between the ELBO and log P(x).
idea: >-
  A VAE cannot compute \(\log P(x)\), so it maximises a lower bound \(L_b\), the ELBO. But \(\log P(x)\) depends on the decoder
  alone. So if only the encoder \(q\) trains, \(\log P(x)\) stays put, and whatever \(L_b\) gains comes out of the gap.
equations:
  The gap is how far the encoder is from the decoder's true posterior: |-
    \log P(x) = L_b
    {} + \text{KL}(q(z | x) \, \| \, P(z | x))
  The bound: |-
    L_b = \mathbb{E}_q \log P(x | z)
    {} - \text{KL}(q(z | x) \, \| \, P(z))
setup: >-
  A VAE trains briefly on digits. Then its decoder is frozen, and the encoder goes on alone. For each digit, \(\log P(x)\) is
  estimated from 500 codes.
common: >-
  model=vae network=mlp model.network.encoder_widths=[256] model.network.decoder_widths=[256] module.lr=2e-3
  evaluation.importance_samples=500 evaluation.samples=128 trainer.val_check_interval=100
arms:
  before: {label: "Control: before", overrides: trainer.max_steps=400}
  after:
    label: After training the encoder alone
    overrides: model.fixed_decoder=true trainer.max_steps=1000
    after: before
tests:
  - {score: gap, arm: after, beats: before}
scores:
  gap: \(\log P(x) - L_b\), in nats
  elbo: \(L_b\)
  log_likelihood: \(\log P(x)\), by importance sampling
figures:
  reconstructions: Unseen digits and their reconstructions.
charts:
  - of: {elbo: the ELBO, log_likelihood: log P(x)}
    arms: [after]
    axis: nats for a digit
    caption: Once the decoder is frozen, only the bound has room to rise.
  - of: {gap: "the gap, in nats"}
    caption: The distance between the two, from the start.
explanation:
  - >-
    The encoder's training raises the bound from {{before.elbo}} to {{after.elbo}} nats, and the gap shrinks from {{before.gap}} to {{after.gap}}.
    The decoder has not changed, so the model is no better: only our knowledge of it is.
  - >-
    The estimate of \(\log P(x)\) moves a little too, from {{before.log_likelihood}} to {{after.log_likelihood}}, though the true value cannot. It is
    itself a bound, which a better encoder tightens. And the gap does not reach 0, because \(q\) is a Gaussian from one pass of a network,
    and the true posterior is not.
