# Section 2 of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".
title: The threshold τ of λ-soft decoding, with ρ-WVR (Rayleigh fading, Es/N0 per channel bit)
vars:
  corpus: synthetic
  n: 10
  k: 6
  es_n0_db: 3
  tau: 0.16
  distance: faded
nodes:
  speech:    {block: corpus, source: $corpus}
  quantizer: {block: low-rate-coder, in: speech.audio, bits: $k}
  assign:    {block: assign_indices, in: quantizer, n: $n}
  encoder:   {block: linear_code, in: assign, n: $n, k: $k}
  channel:   {block: rayleigh, in: encoder, es_n0_db: $es_n0_db}
  decoder:   {block: soft_decoder, in: channel, tau: $tau, distance: $distance}
  decoded:   {block: dequantize, in: decoder}
  cepstra:   {block: lsf_cepstra, in: decoded}
  axes:      {block: decorrelate, in: cepstra}
  conceal:   {block: repeat, in: axes, weights: rho}
  fast:      {block: upsample, in: conceal}
  dynamic:   {block: deltas, in: fast, width: 6, rule: received}
  heard:     {block: wvr, in: {features: dynamic, words: speech.words}, gaussians: 12}
  accuracy:  {block: word_accuracy, in: {reference: speech.words, test: heard}}
  frames:    {block: frame_errors, in: {sent: assign, test: decoder}}
sweep:
  tau: [0, 0.02, 0.04, 0.08, 0.16, 0.32]
  distance: [faded, unfaded]
stop: {passes: 4}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  frames: Share of frames erased or wrong
  tau: Threshold τ
  faded: Distance with the fading
  unfaded: Distance without the fading
figures:
  word-errors: {x: tau, y: accuracy, errors: yes}
  frames: {x: tau, y: frames}
finding: {metrics: accuracy, between: tau, at: {distance: unfaded}}
