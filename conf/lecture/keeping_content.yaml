number: 8
part: Translation without pairs
claim: Direct transformation loses the content unless something keeps it.
idea: >-
  With no pairs, D can ask only whether G's output belongs to the second set, so a deep G may ignore what its input
  shows. Three things can stop it: a G too shallow to redraw, a frozen encoder that must see the same in both, and a
  second G that must bring the input back.
equations:
  The cycle's loss, where \(G_b\) translates to the second set and \(G_a\) back: \| G_a(G_b(a)) - a \|_1
  The loss of a frozen encoder \(F\): 1 - \cos(F(G_b(a)), F(a))
setup: G turns white digits on black into black digits on white. A classifier then checks that a 3 is still a 3.
common: >-
  model=cyclegan model.both_ways=false model.generator.halvings=3 model.generator.width=8
  model.generator.blocks=1 model.generator.padding=zeros trainer.max_steps=1000 trainer.val_check_interval=1000
arms:
  nothing: {label: "Control: a deep G alone", overrides: model.cycle=0}
  shallow:
    label: A shallow G
    overrides: model.cycle=0 model.generator.halvings=1 model.generator.blocks=0 model.generator.width=12
  encoder: {label: A frozen encoder, overrides: model.cycle=0 model.features=8}
  cycle: {label: "A cycle, both ways", overrides: model.both_ways=true}
tests:
  - {score: class_kept, arm: shallow, beats: nothing, enough: 0.7}
  - {score: class_kept, arm: encoder, beats: nothing, enough: 0.7}
  - {score: class_kept, arm: cycle, beats: nothing, enough: 0.7}
scores:
  class_kept: share of translations that show the same digit; chance is 0.1
  target_distance: distance between translated and real patches
figures:
  a_to_b: "In each row: the input, its translation and, where there is a way back, the return."
transposed: [a_to_b]
charts:
  - of: {class_kept: share that show the same digit}
    by: seed
    caption: A dot for each seed. A remedy left of the dashed line has failed on that seed.
explanation:
  - >-
    The control's translations are black on white, as D demands, but only {{nothing.class_kept:%}} show the digit that went in. Nothing in
    its loss prefers that digit to any other, and it may even draw one blot for every input.
  - >-
    A shallow G keeps {{shallow.class_kept:%}}, since it sees too little of the picture at once to draw another digit. The frozen encoder keeps
    {{encoder.class_kept:%}}, and the cycle {{cycle.class_kept:%}}. Neither loss mentions digits. The cycle asks only that the input can be recovered,
    and keeping its shape is the easiest way to allow that, though not the only one.
note: >-
  The cycle runs both ways, as in CycleGAN, and its score is the mean of the two. Run one way, it often stalls here:
  with no discriminator of its own, the way back settles for a black picture.
full:
  needs: [MNIST, usps.bz2]
  common: >-
    model=cyclegan data=mnist_usps data.root={data} model.both_ways=false model.generator.halvings=3
    model.generator.width=32 model.generator.padding=zeros data.batch_size=32 trainer.max_steps=10000
