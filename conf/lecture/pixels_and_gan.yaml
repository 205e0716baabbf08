number: 7
part: Conditional generation
claim: For paired pictures, pixel loss with a GAN beats either alone.
idea: >-
  The condition may be a picture \(a\), with a true answer \(b\). Where \(a\) leaves something open, a pixel loss hedges
  between the possibilities. A GAN alone commits to one, but nothing holds it to the true picture.
equations:
  G minimises: -\log D(a, G(a)) + \lambda \, \| G(a) - b \|_1
setup: The task is to fill a digit's outline with one of six inks, and the outline does not say which.
common: model=pix2pix model.noise_size=0 trainer.max_steps=1000 trainer.val_check_interval=200
arms:
  both: {label: Pixel loss and GAN}
  pixel: {label: "Control: pixel loss alone", overrides: model.gan=0}
  gan: {label: "Control: GAN alone", overrides: model.pixel=0}
tests:
  - {score: translation_error, arm: both, beats: pixel}
  - {score: translation_error, arm: both, beats: gan}
scores:
  translation_error: the sum of the next two
  pixel_error: mean distance from the true picture
  target_distance: distance between translated and real patches
figures:
  a_to_b: "In each row: the input, the translation, the truth."
transposed: [a_to_b]
charts:
  - of: {pixel_error: distance from the true picture}
    caption: What the pixel loss asks for.
  - of: {target_distance: distance from real patches}
    caption: What the discriminator asks for.
explanation:
  - >-
    The pixel loss alone has the lowest pixel error, {{pixel.pixel_error}}, and the dullest pictures. It cannot know the ink, and a dark
    olive is the least wrong guess at all six. No real picture has that colour, so it is {{pixel.target_distance}} from real patches.
  - >-
    The GAN alone uses bright inks, but patchily, since D judges small patches and nothing ties them to the truth. Its
    pixel error is {{gan.pixel_error}}. Together, the losses give {{both.pixel_error}} and {{both.target_distance}}: bright, and in the right place.
  - >-
    The ink is mostly not the true one, and cannot be. And since this G has no noise code to choose by, it tends to settle on a favourite.
real:
  needs: [facades]
  # With no preset and no noise code, the claim's two losses are the only ones.
  common: >-
    model=pix2pix preset=none model.noise_size=0 data=paired data.path={data}/facades data.swap=true data.size=64 data.flip=true
    evaluation.score=translation_error trainer.max_steps=1500 trainer.val_check_interval=300
  setup: The task is to draw a building's front from a map of its windows, doors and ledges. The map does not give their colours or textures.
  explanation:
    - >-
      The pixel loss alone is at {{pixel.pixel_error}} from the true photo and {{pixel.target_distance}} from real patches.
      Where the map leaves a colour or an edge open, the safest answer is a flat one between the possibilities.
    - >-
      The GAN alone has {{gan.pixel_error}} and {{gan.target_distance}}, and both together have {{both.pixel_error}} and
      {{both.target_distance}}. A sharp brick in the wrong place costs more in pixels than a smooth wall does, so the arm with
      the lowest pixel error need not be the one that looks best.
full:
  needs: [facades]
  common: experiment=facades data.path={data}/facades trainer.max_steps=20000
