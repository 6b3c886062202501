# Run this with --out DIR: the report plays the decoders side by side.
title: Speech from decoded spectra and the original residual
vars:
  corpus: synthetic
  excess: 2
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 24}
  encoder:   {block: linear_code, in: quantizer, name: none}
  channel:   {block: bec, in: encoder, excess: $excess}
  lists:     {block: erasure_decoder, in: channel}
  decoded:   {block: mmse, in: lists}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
  sound:     {block: resynthesize, in: {test: decoded, reference: lsf, audio: speech.audio}}
  snr:       {block: segmental_snr, in: {reference: speech.audio, test: sound}}
sweep:
  excess: [0, 1, 3]
  decoder:
    lp:       {decoded: {block: lp}}
    ml:       {decoded: {block: ml}}
    mmse:     {}
    smoother: {decoded: {block: smoother}}
labels:
  lsd: Log spectral distortion
  snr: Segmental SNR
  excess: Excess erasures a frame
  lp: Linear prediction
  ml: ML
  mmse: MMSE
  smoother: Smoother (ours)
figures:
  distortion: {x: excess, y: lsd}
  snr: {x: excess, y: snr}
