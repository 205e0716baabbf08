number: 9
part: Translation without pairs
claim: Two separately trained code spaces do not line up; each of the four remedies helps.
idea: >-
  Each domain has an encoder \(E\) and a decoder \(G\). To translate, encode in one and decode in the other. Trained apart,
  the two have no reason to give a code the same meaning. The remedies: share the layers next to the code; train
  a discriminator that tells the domains' codes apart, and fool it; ask for the input back after a round trip;
  ask the translation to have the same code.
equations:
  The translation of \(a\): t = G_b(E_a(a))
  Cycle consistency compares pictures: \| G_a(E_b(t)) - a \|_1
  Semantic consistency compares codes: \| E_b(t) - E_a(a) \|
setup: The domains are white digits on black, and black digits on white. Each arm adds one remedy alone to the control.
common: >-
  model=shared_latent model.generator.width=8 model.generator.blocks=0 model.discriminator.width=8 model.tied=0
  model.cycle=0 model.judged=reconstructions module.lr=2e-3 trainer.max_steps=400 trainer.val_check_interval=400
arms:
  apart: {label: "Control: trained apart"}
  tied: {label: Tied layers, overrides: model.tied=2}
  domain: {label: A discriminator on the code, overrides: model.domain=1}
  cycle: {label: Cycle consistency, overrides: model.cycle=10}
  semantic: {label: Semantic consistency, overrides: model.semantic=2}
tests:
  - {score: class_kept, arm: tied, beats: apart, enough: 0.7}
  - {score: class_kept, arm: domain, beats: apart, enough: 0.7}
  - {score: class_kept, arm: cycle, beats: apart, enough: 0.7}
  - {score: class_kept, arm: semantic, beats: apart, enough: 0.7}
scores:
  class_kept: share of translations that show the same digit; chance is 0.1
figures:
  a_to_b: "In each row: the input, its translation, the return."
  codes: Both domains' codes, in one plane.
transposed: [a_to_b]
charts:
  - of: {class_kept: share that show the same digit}
    by: seed
    caption: A dot for each seed. A remedy left of the dashed line has failed on that seed, even if it beats the control.
explanation:
  - >-
    Trained apart, {{apart.class_kept:%}} of the translations keep their digit. That is above chance, by an amount that depends on the seed, because
    the codes here are small maps, which keep some of the layout.
  - >-
    Tied layers keep {{tied.class_kept:%}}: both domains' codes come out of the same weights, and so tend to mean the same. Cycle consistency keeps
    {{cycle.class_kept:%}}, and semantic consistency {{semantic.class_kept:%}}. Each asks only that a round trip agrees with itself, which a
    consistently wrong pairing also does, so either can fail on a seed.
  - >-
    The discriminator on the code keeps {{domain.class_kept:%}}. It asks only that the two clouds of codes overlap. So short a run may not
    get that far, and even then one domain's 3s could lie on the other's 8s. Alone it is the weakest remedy.
full:
  needs: [MNIST, usps.bz2]
  common: >-
    model=shared_latent data=mnist_usps data.root={data} model.generator.width=32 model.tied=0 model.cycle=0
    model.judged=reconstructions data.batch_size=32 trainer.max_steps=10000
