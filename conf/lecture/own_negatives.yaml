number: 4
part: Generative adversarial networks
claim: A discriminator can generate, but only if its negatives are its own best finds.
idea: >-
  To generate with D alone, search for the x that it scores highest. Trained on real examples only, or against
  noise, D leaves false peaks wherever it has never looked, and the search finds them. Making those finds the
  next negatives flattens the false peaks one by one.
equations:
  The search goes uphill, with a little noise \(\epsilon\): x \leftarrow x + \eta \nabla_x D(x) + \epsilon
  Training maximises: \mathbb{E} \, D(x_{\text{real}}) - \mathbb{E} \, D(x_{\text{negative}})
setup: There is no generator. Three discriminators learn the ring, and differ only in what they are told to score low.
common: model=energy data=ring trainer.max_steps=1200 trainer.val_check_interval=300
arms:
  search: {label: Its own finds as negatives, overrides: model.negatives=search}
  noise: {label: "Control: noise as negatives", overrides: model.negatives=noise}
  none: {label: "Control: no negatives", overrides: model.negatives=none}
tests:
  - {score: good_share, arm: search, beats: noise}
  - {score: good_share, arm: search, beats: none}
scores:
  good_share: share of samples within three deviations of a cluster
figures:
  landscape: Real and found points over D's score, as training goes on.
animate: true
charts:
  - of: {good_share: share of finds in a cluster}
    caption: The table scores each arm at its best step, which flatters a control that gets worse.
explanation:
  - >-
    With its own finds as negatives, D ends with eight peaks, and {{search.good_share:%}} of the searches end on one.
    With no negatives, the easiest way to score real points high is to score everything high. That landscape is nearly
    flat, and the search wanders: {{none.good_share:%}}.
  - >-
    Noise as negatives works for a while, and reaches {{noise.good_share:%}}. Then more training makes it worse. D learns
    to tell the ring from noise, and that is all that it was asked: nothing makes its slopes lead to the data, and
    the search is stranded away from the clusters. In a GAN, G does this search, and supplies the negatives.
full:
  common: model=energy data=ring
