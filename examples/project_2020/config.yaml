seed: 0
samples: 96
batch_size: 16
epochs: 4
lr: 0.1
