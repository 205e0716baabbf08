number: 15
part: Autoencoders and the VAE
claim: Two of ten code dimensions, swept with the rest fixed, change the picture smoothly.
idea: Fix eight of a VAE's ten code numbers, and move the other two over a grid to see what each does.
equations:
  The picture at \((u, v)\) is: \text{decoder}(0, \ldots, u, \ldots, v, \ldots, 0)
setup: A VAE learns digits without their labels. The two dimensions shown are those that change the picture most.
common: >-
  model=vae network=mlp model.network.encoder_widths=[256] model.network.decoder_widths=[256] module.lr=2e-3
  model.code_size=10 trainer.max_steps=2000 trainer.val_check_interval=2000
arms:
  vae: {label: VAE}
figures:
  sweep: One dimension changes along a row, and another down a column.
explanation:
  - >-
    Neighbouring pictures are alike, because the noise in training makes neighbouring codes decode alike. Follow a row or a
    column to see what its dimension does: it changes the slant, the width or the loops, and one digit turns into another on the way.
  - >-
    Nobody told the VAE what a dimension should mean, so each mixes several traits, and another seed gives other meanings. The middle
    is blurred, since a code of all zeros is the average of every digit.
real:
  needs: [pokemon/figure]
  common: >-
    model=vae preset=none data=folder data.path={data}/pokemon/figure data.flip=true data.batch_size=32 model.code_size=10
    evaluation.samples=128 trainer.max_steps=1000 trainer.val_check_interval=500
  setup: A VAE learns the lecture's sprites. The two dimensions shown are those that change the picture most.
  explanation:
    - >-
      Neighbouring pictures are alike, because the noise in training makes neighbouring codes decode alike. Ten numbers hold only a
      sprite's rough size, shape and colour, so each picture is the blur of all the sprites that share those.
full:
  needs: [pokemon/figure]
  common: model=vae preset=none data=folder data.path={data}/pokemon/figure model.code_size=10 trainer.max_steps=10000
