hydra:
  output_subdir: .hydra
  run:
    dir: .
  sweep:
    dir: .
    subdir: .
  launcher:
    _target_: hydra._internal.core_plugins.basic_launcher.BasicLauncher
  sweeper:
    _target_: hydra._internal.core_plugins.basic_sweeper.BasicSweeper
    max_batch_size: null
    params: null
  help:
    template: "usage: genexp train [KEY=VALUE ...] [-m] [-j N] [Hydra's flags]\n\n\
      Train a model, or with -m sweep over comma-separated values and rank the runs.\n\
      \n  genexp train model=vae data=mnist trainer.max_steps=20000 out=runs/vae\n\
      \  genexp train model=gan data=folder data.path=~/photos data.size=64\n  genexp\
      \ train -m -j 2 module.lr=1e-4,3e-4 seed=0,1,2 out=runs/rates\n\n`genexp list`\
      \ shows the models, data and experiments; --hydra-help shows the flags.\nThese\
      \ keys can be set, given the choices on this command line:\n\n$CONFIG\n"
    app_name: ???
    header: ???
    footer: ???
  hydra_help:
    template: 'Hydra (${hydra.runtime.version})

      See https://hydra.cc for more info.


      == Flags ==

      $FLAGS_HELP


      == Configuration groups ==

      Compose your configuration from those groups (For example, append hydra/job_logging=disabled
      to command line)


      $HYDRA_CONFIG_GROUPS


      Use ''--cfg hydra'' to Show the Hydra config.

      '
    hydra_help: ???
  hydra_logging:
    version: 1
    root: null
    disable_existing_loggers: false
  job_logging:
    version: 1
    root: null
    disable_existing_loggers: false
  env: {}
  mode: RUN
  searchpath: []
  callbacks: {}
  overrides:
    hydra: []
    task:
    - out='/tmp/pytest-of-root/pytest-19/runs0/47'
    - trainer.accelerator=cpu
    - model=centre
  job:
    name: genexp
    chdir: null
    override_dirname: model=centre,out='/tmp/pytest-of-root/pytest-19/runs0/47',trainer.accelerator=cpu
    id: ???
    num: ???
    config_name: config
    env_set: {}
    env_copy: []
    config:
      override_dirname:
        kv_sep: '='
        item_sep: ','
        exclude_keys: []
  runtime:
    version: 1.3.8
    version_base: '1.3'
    cwd: /opt/dev/lead
    config_sources:
    - path: /opt/dev/lead/tests/conf
      schema: file
      provider: command-line
    - path: genexp.conf
      schema: pkg
      provider: main
    - path: hydra.conf
      schema: pkg
      provider: hydra
    - path: ''
      schema: structured
      provider: schema
    output_dir: /opt/dev/lead
    choices:
      experiment: null
      logger: null
      callbacks: null
      preset: auto
      model: centre
      update@module.updates.centre: default
      trainer: default
      module: alternating
      data: ring
      kind: points
      hydra/env: default
      hydra/callbacks: null
      hydra/job_logging: default
      hydra/hydra_logging: default
      hydra/hydra_help: default
      hydra/help: default
      hydra/sweeper: basic
      hydra/launcher: basic
      hydra/output: default
  verbose: false
