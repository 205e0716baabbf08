number: 6
claim: A discriminator blind to the condition lets G ignore it; matching pairs fix that.
idea: >-
  If D sees only the picture, any realistic digit passes, and G has no reason to read its label. So D is shown
  pairs, and must also reject a real picture that comes with the wrong label.
formula: D raises  log D(x, c) + log(1 − D(G(c, z), c)) + log(1 − D(x, c′)),  where c′ ≠ c.
common: model=cgan data=digits trainer.max_steps=800 trainer.val_check_interval=800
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
full:
  needs: [anime/images, anime/tags.csv]
  common: >-
    model=cgan preset=gan_folder data=folder data.path={data}/anime/images data.labels={data}/anime/tags.csv
    trainer.max_steps=30000
