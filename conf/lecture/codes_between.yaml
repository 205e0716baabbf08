number: 13
part: Autoencoders and the VAE
claim: Random and in-between codes decode better from a VAE than from an autoencoder.
idea: >-
  An autoencoder gives each picture one point, and the space between the points means nothing. A VAE adds noise
  to the code, so each picture owns a region, and the regions fill the space.
equations:
  The VAE's encoder gives a mean \(m\) and a log-variance \(s\), and the code is: |-
    z = m + \exp(s / 2) \, e,
    \quad e \sim N(0, I)
setup: >-
  The same networks learn digits, with a code of 32 numbers. To be fair to the autoencoder, its codes are scaled to mean 0
  and variance 1 before random ones are drawn.
common: >-
  network=mlp model.network.encoder_widths=[256] model.network.decoder_widths=[256] module.lr=2e-3
  model.code_size=32 trainer.max_steps=6000 trainer.val_check_interval=6000
arms:
  vae: {label: VAE, overrides: model=vae}
  autoencoder: {label: "Control: autoencoder", overrides: model=autoencoder}
tests:
  - {score: frechet_classifier, arm: vae, beats: autoencoder}
  - {score: precision_classifier_between, arm: vae, beats: autoencoder}
scores:
  frechet_classifier: distance between decoded random codes and real digits
  precision_classifier_between: share of decoded midpoints that lie among real digits
  frechet_classifier_between: distance between decoded midpoints and real digits
figures:
  samples: Random codes, decoded.
  interpolation: Each row walks from one digit's code to another's.
charts:
  - of: {frechet_classifier: random codes' distance from real digits}
    by: seed
    caption: Random codes, where the two differ most.
  - of: {precision_classifier_between: share of midpoints among real digits}
    by: seed
    caption: Midpoints, where they differ little.
explanation:
  - >-
    From random codes, the autoencoder draws broken blots, at {{autoencoder.frechet_classifier}} from real digits. The VAE draws
    strokes, and often digits, at {{vae.frechet_classifier}}. The autoencoder's codes lie on a thin sheet in the space of 32 numbers,
    which a random code almost always misses.
  - >-
    Between two real codes the difference is slight: {{vae.precision_classifier_between:%}} of the VAE's midpoints pass for digits, and
    {{autoencoder.precision_classifier_between:%}} of the autoencoder's. A midpoint is never far from the sheet. Look at the middle of each row for one digit
    fading into another, where a good code would reshape it.
  - >-
    The VAE pays for this. Its reconstructions have a squared error of {{vae.squared_error}}, against {{autoencoder.squared_error}}.
note: The gap depends on the code's length. With 10 numbers in place of 32, the autoencoder's codes crowd together and the two are level.
full:
  needs: [MNIST]
  common: data=mnist data.root={data} model.code_size=32 trainer.max_steps=30000
