number: 3
part: Generative adversarial networks
claim: A generator that learns alone puts mass between the modes; a GAN does not.
idea: >-
  A generator can learn without a discriminator, as a VAE's decoder does. But it must map a connected cloud of codes
  onto separate clusters, and its loss looks only at the codes of real points. Nothing punishes the points that fall
  on the way between the clusters. A discriminator judges exactly those.
equations:
  A decoder is judged where the data are: \mathbb{E}_{x \sim \text{data}} \, \mathbb{E}_{z \sim q(z | x)} \log P(x | z)
  A GAN's generator is judged where its samples are: \mathbb{E}_{z \sim N(0, I)} \log D(G(z))
setup: >-
  Both map a standard normal code of two numbers to the ring. Each has the network that suits it, which for the GAN is
  a deeper one.
common: data=ring
arms:
  gan:
    label: GAN
    overrides: >-
      model=gan model.components=1 model.code_size=2 model.network.decoder_widths=[64,64,64,64,64,64]
      model.network.decoder_norm=layer module.lr=5e-4 trainer.max_steps=3500
  vae: {label: "Control: a VAE's decoder", overrides: model=vae}
tests:
  - {score: good_share, arm: gan, beats: vae}
scores:
  good_share: share of samples within three deviations of a cluster
  modes: of the 8 clusters, how many hold a sample
figures:
  samples: Generated points beside the eight real clusters.
charts:
  - of: {good_share: share of samples in a cluster}
    caption: The rest of the samples lie between the clusters, or around them.
explanation:
  - >-
    The GAN puts {{gan.good_share:%}} of its samples into the clusters, and the decoder {{vae.good_share:%}}. The decoder's
    others trace the lines from one cluster to the next, and fill the middle.
  - >-
    The GAN has thin trails too. Both generators are continuous, so a path between two codes must cross the gap
    between their clusters, and the best that G can do is to cross it fast. The GAN's own fault is the opposite one: its
    clusters are only {{gan.spread}} times as wide as the real ones, and it may starve a cluster. Its loss punishes a bad
    sample much, and a missing one little.
