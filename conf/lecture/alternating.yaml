number: 1
part: Generative adversarial networks
claim: Alternating updates pull G's distribution onto the data.
idea: >-
  The discriminator D learns a landscape that is high on real points \(x\) and low on generated ones \(G(z)\). The
  generator G then moves its points uphill, D redraws the landscape, and so on, until D can find no difference.
equations:
  With G fixed, D maximises: |-
    \mathbb{E}_x \log D(x)
    {} + \mathbb{E}_z \log(1 - D(G(z)))
  With D fixed, and fresh noise, G maximises: \mathbb{E}_z \log D(G(z))
setup: >-
  The data are eight tight clusters on a ring. The control leaves out D's turn, so its G climbs a landscape that
  knows nothing of them.
common: model=gan data=ring trainer.max_steps=2400 trainer.val_check_interval=200
arms:
  alternating: {label: D and G in turn}
  fixed: {label: "Control: D is never updated", overrides: module.updates.discriminator.lr_factor=0}
tests:
  - {score: chamfer, arm: alternating, beats: fixed}
scores:
  chamfer: distance from each sample to the nearest real point, and back
  modes: of the 8 clusters, how many hold a sample
  good_share: share of samples within three deviations of a cluster
figures:
  landscape: Real and generated points over D's score, as training goes on.
animate: true
charts:
  - of: {chamfer: distance from the data (chamfer)}
    logarithmic: true
    caption: The samples close in on the data only where D learns.
  - of: {watch/D(real): real points, watch/D(fake): generated points}
    axis: D's mean score, before the sigmoid
    caption: D's lead over G is the gap between the two lines of a colour.
explanation:
  - >-
    With both taking turns, the distance falls to {{alternating.chamfer}}, and {{alternating.modes}} of the 8 clusters
    hold samples. G never sees a real point: all that it knows of the ring, it has from the slope of D. As G catches
    up, D's scores for real and generated points draw together, near 0, which is a chance of one half. So in a GAN a
    loss that stops falling need not mean that learning has stopped.
  - >-
    The control's G learns too: it finds a peak of the random landscape, and puts every point on it. That small
    spot scores higher than the real points do, and is {{fixed.chamfer}} away from them.
  - >-
    Only {{alternating.good_share:%}} of the better arm's samples are within three deviations of a centre, because the run is
    short, and its clusters are still {{alternating.spread}} times as wide as the real ones.
full:
  common: experiment=ring trainer.val_check_interval=500
