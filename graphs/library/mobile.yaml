# Each block holds two frames. Its bits are dealt out over `depth` blocks.
title: Coded speech in Rayleigh fading at 900 MHz, by speed and depth of interleaving
vars:
  corpus: synthetic
  eb_n0_db: 6
  speed_kmh: 3
  depth: 4
nodes:
  speech:    {block: corpus, source: $corpus}
  lsf:       {block: lsf, in: speech.audio}
  quantizer: {block: gmm_quantizer, in: lsf, bits: 24}
  blocks:    {block: pack_bits, in: quantizer, frames: 2}
  encoder:   {block: convolutional_code, in: blocks}
  spread:    {block: interleave, in: encoder, depth: $depth}
  symbols:   {block: modulate, in: spread, scheme: qpsk}
  channel:
    {block: rayleigh, in: symbols, eb_n0_db: $eb_n0_db, speed_kmh: $speed_kmh, carrier_mhz: 900}
  soft:      {block: demodulate, in: channel}
  gather:    {block: deinterleave, in: soft}
  decoder:   {block: bcjr, in: gather}
  lists:     {block: unpack_bits, in: decoder}
  decoded:   {block: mmse, in: lists}
  lsd:       {block: lsd, in: {reference: lsf, test: decoded}}
  fer:       {block: frame_errors, in: {sent: quantizer, test: lists}}
  delay:     {block: delay, in: spread}
sweep:
  speed_kmh: [3, 15, 100]
  depth: [1, 2, 4, 8]
columns: depth
stop: {passes: 2}
labels:
  lsd: Log spectral distortion
  fer: Frame error rate
  delay: Delay
  depth: Depth
  speed_kmh: Speed (km/h)
figures:
  distortion-against-delay: {x: delay, y: lsd, along: depth, panels: speed_kmh}
  frame-errors: {x: depth, y: fer, series: speed_kmh}
finding: {metrics: lsd, between: depth}
