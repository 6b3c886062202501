# The premise of Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech
# recognition": 1 % of undetected errors hurts more than 10 % of erasures.
title: Undetected errors against erasures, with ρ-WVR
vars:
  corpus: synthetic
  k: 6
nodes:
  speech:    {block: corpus, source: $corpus}
  quantizer: {block: low-rate-coder, in: speech.audio, bits: $k}
  channel:   {block: index_errors, in: quantizer}
  decoded:   {block: dequantize, in: channel}
  cepstra:   {block: lsf_cepstra, in: decoded}
  axes:      {block: decorrelate, in: cepstra}
  conceal:   {block: repeat, in: axes, weights: rho}
  fast:      {block: upsample, in: conceal}
  dynamic:   {block: deltas, in: fast, width: 6, rule: received}
  heard:     {block: wvr, in: {features: dynamic, words: speech.words}, gaussians: 12}
  accuracy:  {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  damage:
    none:        {}
    errors-1:    {channel.undetected: 0.01}
    errors-3:    {channel.undetected: 0.03}
    errors-10:   {channel.undetected: 0.1}
    erasures-10: {channel.erased: 0.1}
    erasures-30: {channel.erased: 0.3}
stop: {passes: 16}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  damage: Damage to the frames
  none: None
  errors-1: 1 % errors
  errors-3: 3 % errors
  errors-10: 10 % errors
  erasures-10: 10 % erased
  erasures-30: 30 % erased
figures:
  word-errors: {x: damage, y: accuracy, errors: yes, y_limits: [0, null]}
finding: {at: {damage: [errors-1, erasures-10]}}
