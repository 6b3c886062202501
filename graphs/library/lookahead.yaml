# What waiting for later frames buys. A frame is 25 ms.
title: Distortion against the smoother's delay, in frames of 25 ms
vars:
  corpus: synthetic
  excess: 1
  lookahead: 1
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 24}
  encoder:   {block: linear_code, in: quantizer, name: none}
  channel:   {block: bec, in: encoder, excess: $excess}
  lists:     {block: erasure_decoder, in: channel}
  decoded:   {block: smoother, in: lists, lookahead: $lookahead}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
sweep:
  excess: [1, 3]
  lookahead: [0, 1, 2, 4]
columns: lookahead
labels:
  lsd: Log spectral distortion
  excess: Excess erasures a frame
  lookahead: Frames of lookahead
figures:
  distortion: {x: lookahead, y: lsd}
finding: {between: lookahead}
