# How should 32 bits a frame be shared between the quantizer and the channel code?
title: Codes at 32 bits a frame, with bits lost four at a time
vars:
  corpus: synthetic
  loss: 0.1
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 32}
  encoder:   {block: linear_code, in: quantizer, name: none}
  channel:   {block: erasure, in: encoder, unit: bit, packet: 4, p: $loss}
  lists:     {block: erasure_decoder, in: channel}
  decoded:   {block: mmse, in: lists}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
sweep:
  loss: [0, 0.05, 0.1, 0.2]
  code:
    none:       {}
    parity:     {quantizer.bits: 31, encoder.name: parity}
    hamming:    {quantizer.bits: 26, encoder.name: hamming, encoder.n: 32}
    rs-8-7:     {quantizer.bits: 28, encoder: {block: rs_code, m: 4, n: 8}}
    rs-8-6:     {quantizer.bits: 24, encoder: {block: rs_code, m: 4, n: 8}}
    repetition: {quantizer.bits: 16, encoder.name: repetition, encoder.n: 32}
  decoder:
    lp:   {decoded: {block: lp}}
    mmse: {}
columns: loss
labels:
  lsd: Log spectral distortion
  loss: Share of bits lost
  decoder: Decoder
  none: No code
  parity: Parity (32,31)
  hamming: Hamming (32,26)
  rs-8-7: RS(8,7)
  rs-8-6: RS(8,6)
  repetition: Repetition (32,16)
  lp: Linear prediction
  mmse: MMSE
figures:
  distortion: {x: loss, y: lsd, series: code, panels: decoder}
finding: {between: code, at: {decoder: mmse, loss: 0.1}}
