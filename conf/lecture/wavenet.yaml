number: 12
part: PixelRNN and WaveNet
claim: WaveNet continues a sound, and a longer receptive field predicts better.
idea: >-
  Predict the next sample of a sound from those before, append it, and repeat. A second holds thousands of samples, so
  the network must hear far back. Dilated layers widen what it hears at no cost in weights.
equations:
  With a receptive field of \(r\) samples: P(x) = \prod_t P(x_t \mid x_{t-r}, \ldots, x_{t-1})
  With three taps in each of \(L\) layers: |-
    r = 3^L \text{ if dilated,}
    \quad r = 2L + 1 \text{ if not}
setup: >-
  The sound is a run of beeps, and only a network that hears across the gap can know when the next one comes. Both arms have
  five layers of the same size. One hears 243 samples, and the other 11.
common: model=wavenet data.window=512 data.batch_size=4 trainer.max_steps=600 trainer.val_check_interval=600 trainer.log_every_n_steps=50
arms:
  long: {label: "Dilated: a long receptive field", overrides: model.layers=5}
  short: {label: "Control: not dilated", overrides: model.layers=1 model.stacks=5}
tests:
  - {score: bits_per_sample, arm: long, beats: short}
scores:
  bits_per_sample: how surprised the model is by unseen sound
  markov_bits_per_sample: the same for a table of each sample given the last
figures:
  originals: Unseen clips.
  continuations: The same clips, with their ends drawn by the model. Listen for the beat.
charts:
  - of: {bits_per_sample: bits for a sample of unseen sound}
    by: seed
    caption: Fewer is better.
explanation:
  - >-
    A table of each sample given the last needs {{long.markov_bits_per_sample}} bits. Hearing 11 samples brings that to
    {{short.bits_per_sample}}, and hearing 243 to {{long.bits_per_sample}}.
  - >-
    Inside a beep, a few samples are enough to tell the next, so both arms can hold a tone. The long memory pays where a beep
    starts or stops. Those moments are few, so the gain in bits is modest, but they are the rhythm.
real:
  needs: [fsdd/recordings]
  common: >-
    model=wavenet data=audio data.path={data}/fsdd/recordings data.rate=8000 data.window=2048 data.test_files=*_[0-4].wav
    data.batch_size=2 evaluation.samples=128 trainer.max_steps=1500 trainer.val_check_interval=1500 trainer.log_every_n_steps=50
  setup: >-
    The sound is of spoken digits, at 8,000 samples a second. Both arms have five layers of the same size. One hears 243 samples,
    which is a few periods of a voice's pitch, and the other 11, which is a fraction of one.
  figures:
    originals: Unseen clips.
    continuations: The same clips, with their second halves drawn by the model. Listen for the pitch of the voice.
  explanation:
    - >-
      A table of each sample given the last needs {{long.markov_bits_per_sample}} bits. Hearing 11 samples brings that to
      {{short.bits_per_sample}}, and hearing 243 to {{long.bits_per_sample}}. Most of a sample follows from the last few, so a
      longer memory can save only a little. But that little is the pitch, which only a network that hears a whole period can keep.
    - Neither says words. A syllable lasts thousands of samples, far more than either hears.
full:
  needs: [fsdd/recordings]
  common: experiment=wavenet_speech data.path={data}/fsdd/recordings
  arms: {long: model.layers=6 model.stacks=1, short: model.layers=1 model.stacks=6}
