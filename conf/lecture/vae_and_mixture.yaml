number: 16
part: Autoencoders and the VAE
claim: A VAE beats a Gaussian mixture of like size on held-out likelihood.
idea: >-
  A mixture picks one of \(M\) components, and draws from it. A VAE is its infinite, distributed form: every code \(z\) is a
  component, and a network shares what it learns between them.
equations:
  A mixture: P(x) = \sum_m P(m) \, P(x | m)
  A VAE: P(x) = \int P(z) \, P(x | z) \, dz
setup: >-
  Both learn digits with about 408,000 weights, which gives the mixture 520 components. They have the same observation model:
  each pixel is a coin toss.
common: model.observation=bernoulli
arms:
  vae:
    label: VAE
    overrides: >-
      model=vae network=mlp model.network.encoder_widths=[256] model.network.decoder_widths=[256] module.lr=2e-3
      trainer.max_steps=2000 trainer.val_check_interval=400
  mixture:
    label: "Control: mixture"
    overrides: model=gmm model.components=520 module.lr=1e-2 trainer.max_steps=600
tests:
  - {score: log_likelihood, arm: vae, beats: mixture}
scores:
  log_likelihood: \(\log P(x)\) in nats; exact for the mixture, a lower bound for the VAE
  recall_classifier: share of real digits that lie among the samples, a measure of variety
figures:
  samples: Samples, shown as each pixel's chance of white.
charts:
  - of: {log_likelihood: log P(x) of an unseen digit}
    by: seed
    caption: Further right is better.
explanation:
  - >-
    An unseen digit has a log-likelihood of {{vae.log_likelihood}} nats under the VAE, and {{mixture.log_likelihood}} under the mixture.
    Each nat is a factor of \(e\) in probability, so the difference is vast.
  - >-
    Yet the mixture's samples look better. Each component is the average of about eight similar training digits, so it is a clean digit. But
    the mixture can draw only those 520, and an unseen digit matches none of them well. It covers {{mixture.recall_classifier:%}} of the real
    digits, and the VAE {{vae.recall_classifier:%}}. Likelihood rewards covering all of the data, and the eye rewards each sample's looks.
full:
  needs: [MNIST]
  common: model.observation=bernoulli data=mnist data.root={data}
