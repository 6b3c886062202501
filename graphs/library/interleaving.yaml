# The longest bursts of Bernard and Alwan's Table 2, with frames sent out of order.
title: What interleaving buys on a bursty channel
vars:
  corpus: synthetic
  depth: 4
nodes:
  speech:   {block: corpus, source: $corpus}
  plp:      {block: plp, in: speech.audio}
  spread:   {block: interleave, in: plp, depth: $depth}
  channel:  {block: gilbert, in: spread, p_gb: 0.05, p_bg: 0.1, p_good: 0.1, p_bad: 0.8}
  gather:   {block: deinterleave, in: channel}
  centre:   {block: normalize, in: gather}
  conceal:  {block: repeat, in: centre}
  dynamic:  {block: deltas, in: conceal}
  heard:    {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy: {block: word_accuracy, in: {reference: speech.words, test: heard}}
  delay:    {block: delay, in: spread}
sweep:
  bursts:
    1.25/5: {channel.p_gb: 0.0125, channel.p_bg: 0.05}
    5/10:   {}
  depth: [1, 2, 4, 6, 8]
  receiver:
    rho:     {conceal.weights: rho}
    nearest: {conceal: {block: nearest}, dynamic: {block: deltas, width: 2, rule: filled}}
    linear:  {conceal: {block: linear}, dynamic: {block: deltas, width: 2, rule: filled}}
    best:    {dynamic: {block: reconstruct, in: centre}}
columns: depth
stop: {passes: 4}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  delay: Delay of the interleaver
  depth: Depth
  bursts: P_GB/P_BG (%)
  rho: ρ-WVR
  nearest: Nearest frame
  linear: Linear interpolation
  best: Reconstruction (ours)
figures:
  errors-against-delay: {x: delay, y: accuracy, errors: yes, along: depth, panels: bursts}
finding: {metrics: accuracy}
