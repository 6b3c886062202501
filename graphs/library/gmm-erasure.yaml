# Table 1 and Fig. 2 of Subramaniam, Gardner and Rao, "Joint source-channel decoding of speech
# spectrum parameters over erasure channels using Gaussian mixture models".
title: Log spectral distortion on an erasure channel
vars:
  corpus: synthetic
  excess: 1
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 24}
  encoder:   {block: linear_code, in: quantizer, name: none}
  channel:   {block: bec, in: encoder, excess: $excess}
  lists:     {block: erasure_decoder, in: channel}
  decoded:   {block: mmse, in: lists}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
sweep:
  excess: [0, 0.2, 0.4, 0.6, 0.8, 1]
  decoder:
    lp:    {decoded: {block: lp}}
    gmm-p: {decoded: {block: gmm_p}}
    ml:    {decoded: {block: ml}}
    mmse:  {}
stop: {passes: 2}
