number: 6
part: Conditional generation
claim: A discriminator blind to the condition lets G ignore it; matching pairs fix that.
idea: >-
  If D sees only the picture, any realistic one passes, and G has no reason to obey its label \(c\). So D is shown
  pairs, and must also reject a real picture that comes with a wrong label \(c_{\text{wrong}}\).
equations:
  D maximises, over a matching pair, a generated one and a mismatched one: |-
    \log D(x, c)
    {} + \log(1 - D(G(c, z), c))
    {} + \log(1 - D(x, c_{\text{wrong}}))
setup: In both arms G is given the digit to draw. Only in one does D see it too.
common: model=cgan data=digits trainer.max_steps=800 trainer.val_check_interval=200 evaluation.features=[classifier]
arms:
  pairs: {label: D judges pairs, overrides: model.conditioning=projection}
  blind: {label: "Control: D is blind to the label", overrides: model.conditioning=blind}
tests:
  - {score: condition_match, arm: pairs, beats: blind}
scores:
  condition_match: share of samples that show the digit asked for; chance is 0.1
  swd: distance between generated and real digits
figures:
  samples: Each column asks for one digit.
charts:
  - of: {condition_match: share that show the digit asked for}
    caption: A blind D gives G nothing to learn this from, however long it trains.
explanation:
  - >-
    Where D judges pairs, {{pairs.condition_match:%}} of the samples show the digit asked for. Where it is blind,
    {{blind.condition_match:%}} do, which is about what guessing gives.
  - >-
    The blind arm still draws strokes like real ones: its distance from them is {{blind.swd}}, against {{pairs.swd}}. It
    has learned what its D asked for. Its digits are less well formed, because a label also tells both networks which
    shape to aim for.
real:
  needs: [anime/images, anime/tags.csv]
  # The plain recipe has no anchor, which would teach G the labels behind a blind D's back.
  common: >-
    model=cgan discriminator=plain data=folder data.path={data}/anime/images data.labels={data}/anime/tags.csv data.size=32
    evaluation.features=[classifier] evaluation.samples=500 trainer.max_steps=3000 trainer.val_check_interval=600
  setup: In both arms G is given the hair and eye colours of a face to draw, at 32 by 32 pixels. Only in one does D see them too.
  scores:
    condition_match: share of samples with both of the colours asked for
    condition_match_hair: with the hair's
    condition_match_eyes: with the eyes'
    swd: distance between generated and real faces
  figures:
    samples: Each column asks for a hair colour, and each row for an eye colour.
  charts:
    - of: {condition_match_hair: hair, condition_match_eyes: eyes}
      axis: share with the colour asked for
      caption: A blind D gives G nothing to learn this from, however long it trains.
  explanation:
    - >-
      Where D judges pairs, {{pairs.condition_match_hair:%}} of the faces have the hair asked for, and
      {{pairs.condition_match_eyes:%}} the eyes, which are only a few pixels. Where it is blind, the shares are
      {{blind.condition_match_hair:%}} and {{blind.condition_match_eyes:%}}.
    - >-
      The blind arm still draws faces: its distance from the real ones is {{blind.swd}}, against {{pairs.swd}}. It has learned
      all that its D asked for.
full:
  needs: [anime/images, anime/tags.csv]
  common: >-
    model=cgan preset=gan_folder data=folder data.path={data}/anime/images data.labels={data}/anime/tags.csv
    trainer.max_steps=30000
