# The arguments of Lightning's Trainer; add others with +. One step is one iteration, whatever the number of optimisers.
max_steps: 5000
max_epochs: null  # passes over the training split, in place of max_steps
max_time: null  # "DD:HH:MM:SS"
accelerator: auto  # an NVIDIA GPU if there is one; or cpu, gpu, cuda or mps
devices: 1
num_nodes: 1
strategy: auto  # several devices always run under ddp
precision: auto  # bf16-mixed where the device has it and it pays, else 32-true
accumulate_grad_batches: 1
val_check_interval: null  # steps between validations; by default a fifth of the run, at least 100
limit_val_batches: null  # 0 turns validation and figures off
log_every_n_steps: 100
enable_progress_bar: true
deterministic: false
benchmark: null
fast_dev_run: null  # true, or a number of steps: try the run, and keep nothing
profiler: null  # simple, advanced or pytorch
ddp_timeout: null  # seconds that a process waits for the others; by default 1800
