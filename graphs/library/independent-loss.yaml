# Table 3a of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
title: Word accuracy with independent frame loss
vars:
  corpus: synthetic
  loss: 0.3
nodes:
  speech:   {block: corpus, source: $corpus}
  plp:      {block: plp, in: speech.audio}
  channel:  {block: erasure, in: plp, p: $loss}
  centre:   {block: normalize, in: channel}
  conceal:  {block: repeat, in: centre}
  dynamic:  {block: deltas, in: conceal}
  heard:    {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy: {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  loss: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
  receiver:
    drop:    {conceal: {block: drop}}
    binary:  {conceal: {block: binary}, dynamic.rule: received}
    repeat:  {}
    rho:     {conceal.weights: rho}
    nearest: {conceal: {block: nearest}, dynamic: {block: deltas, width: 2, rule: filled}}
    linear:  {conceal: {block: linear}, dynamic: {block: deltas, width: 2, rule: filled}}
    best:    {dynamic: {block: reconstruct, in: centre}}
columns: loss
stop: {passes: 4}
published:
  source: Bernard and Alwan, Table 3a
  corpus: Aurora-2
  metric: accuracy
  axes: [receiver, loss]
  values:
    drop:   {0: 98.52, 0.1: 97.19, 0.2: 93.51, 0.3: 85.49, 0.4: 71.23, 0.5: 56.33, 0.6: 38.76}
    binary: {0: 98.52, 0.1: 98.31, 0.2: 98.11, 0.3: 97.19, 0.4: 96.87, 0.5: 94.31, 0.6: 93.19}
    repeat: {0: 98.52, 0.1: 98.47, 0.2: 98.31, 0.3: 98.19, 0.4: 97.67, 0.5: 96.35, 0.6: 94.31}
    rho:    {0: 98.52, 0.1: 98.52, 0.2: 98.47, 0.3: 98.39, 0.4: 98.11, 0.5: 97.61, 0.6: 96.01}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  loss: Share of frames lost
  drop: Frames dropped
  binary: Binary WVR
  repeat: Repetition
  rho: ρ-WVR
  nearest: Nearest frame
  linear: Linear interpolation
  best: Reconstruction (ours)
figures:
  word-errors: {x: loss, y: accuracy, errors: yes, y_scale: log, published: no}
  beside-the-paper: {x: loss, y: accuracy, errors: yes, y_scale: log, at: {receiver: [drop, rho]}}
