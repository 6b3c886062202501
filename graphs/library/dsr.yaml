# In the style of ETSI ES 201 108, with its own codebooks: it does not interoperate with the standard.
# A link v@s is BPSK at 900 MHz, at v km/h and an Es/N0 of s dB.
title: Distributed speech recognition at 4,800 bit/s in Rayleigh fading
vars:
  corpus: synthetic
  speed_kmh: 50
  es_n0_db: 10
nodes:
  speech:    {block: corpus, source: $corpus}
  mfcc:      {block: mfcc, in: speech.audio}
  quantizer: {block: split_vq, in: mfcc}
  pairs:     {block: pack_bits, in: quantizer, frames: 2}
  crc:       {block: crc, in: pairs, name: crc-4, padding: 4}
  symbols:   {block: modulate, in: crc}
  channel:
    {block: rayleigh, in: symbols, es_n0_db: $es_n0_db, speed_kmh: $speed_kmh, carrier_mhz: 900}
  soft:      {block: demodulate, in: channel}
  hard:      {block: hard_decisions, in: soft}
  checked:   {block: crc_check, in: hard}
  frames:    {block: unpack_bits, in: checked}
  decoded:   {block: dequantize, in: frames}
  screened:  {block: consistency_check, in: decoded}
  centre:    {block: normalize, in: screened}
  conceal:   {block: nearest, in: centre}
  dynamic:   {block: deltas, in: conceal, width: 2, rule: filled}
  heard:     {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy:  {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  link:
    clean: {channel: {block: awgn, es_n0_db: 100}}
    3@10:  {speed_kmh: 3}
    3@5:   {speed_kmh: 3, es_n0_db: 5}
    50@12: {es_n0_db: 12}
    50@8:  {es_n0_db: 8}
    50@5:  {es_n0_db: 5}
  receiver:
    etsi: {}
    rho:  {conceal: {block: repeat, weights: rho}}
    best:
      checked.in: soft
      decoded: {block: split_mmse, in: checked}
      centre.in: decoded
      dynamic.in: centre
stop: {passes: 2}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  link: Link, km/h @ Es/N0 in dB
  clean: No errors
  etsi: In the style of ETSI
  rho: ρ-WVR
  best: Soft bits and MMSE (ours)
figures:
  word-errors: {x: link, y: accuracy, errors: yes, y_scale: log}
