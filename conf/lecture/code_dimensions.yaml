number: 15
claim: Two of ten code dimensions, swept with the rest fixed, change the picture smoothly.
idea: Fix eight of a VAE's ten code numbers, and move the other two over a grid to see what each does.
common: >-
  model=vae network=mlp model.network.encoder_widths=[256] model.network.decoder_widths=[256] module.lr=2e-3
  model.code_size=10 trainer.max_steps=2000 trainer.val_check_interval=2000
arms:
  vae: {label: VAE}
figures:
  sweep: One dimension changes along a row, and another down a column.
full:
  needs: [pokemon/figure]
  common: model=vae preset=none data=folder data.path={data}/pokemon/figure model.code_size=10 trainer.max_steps=10000
