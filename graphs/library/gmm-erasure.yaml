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
    lp:       {decoded: {block: lp}}
    gmm-p:    {decoded: {block: gmm_p}}
    ml:       {decoded: {block: ml}}
    mmse:     {}
    smoother: {decoded: {block: smoother}}
stop: {passes: 2}
published:
  source: Subramaniam, Gardner and Rao, Table 1
  corpus: the authors' own speech
  metric: lsd
  axes: [excess, decoder]
  values:
    0:   {lp: 1.0749, gmm-p: 1.0749, ml: 1.0749, mmse: 1.0749}
    0.2: {lp: 1.5792, gmm-p: 1.5682, ml: 1.1463, mmse: 1.1485}
    0.4: {lp: 2.1755, gmm-p: 2.1617, ml: 1.2370, mmse: 1.2311}
    0.6: {lp: 2.6915, gmm-p: 2.6609, ml: 1.3244, mmse: 1.3123}
    0.8: {lp: 3.1068, gmm-p: 3.0978, ml: 1.3700, mmse: 1.3697}
    1:   {lp: 3.7007, gmm-p: 3.6991, ml: 1.4603, mmse: 1.4451}
labels:
  lsd: Log spectral distortion
  excess: Excess erasures a frame
  lp: Linear prediction
  gmm-p: GMM prediction
  ml: ML
  mmse: MMSE
  smoother: Smoother (ours)
figures:
  distortion: {x: excess, y: lsd, published: no}
  beside-the-paper: {x: excess, y: lsd, at: {decoder: [lp, mmse]}}
