# Run this with --pool losses --baseline nearest.
title: Receivers on the 14 lossy channels of Bernard and Alwan's Table 3
vars:
  corpus: synthetic
nodes:
  speech:   {block: corpus, source: $corpus}
  plp:      {block: plp, in: speech.audio}
  channel:  {block: gilbert, in: plp, p_gb: 0.025, p_bg: 0.2, p_good: 0.1, p_bad: 0.8}
  centre:   {block: normalize, in: channel}
  conceal:  {block: repeat, in: centre}
  dynamic:  {block: deltas, in: conceal}
  heard:    {block: wvr, in: {features: dynamic, words: speech.words}}
  accuracy: {block: word_accuracy, in: {reference: speech.words, test: heard}}
sweep:
  losses:
    0.1:    {channel: {block: erasure, p: 0.1}}
    0.2:    {channel: {block: erasure, p: 0.2}}
    0.3:    {channel: {block: erasure, p: 0.3}}
    0.4:    {channel: {block: erasure, p: 0.4}}
    0.5:    {channel: {block: erasure, p: 0.5}}
    0.6:    {channel: {block: erasure, p: 0.6}}
    2.5/20: {channel.p_gb: 0.025, channel.p_bg: 0.2}
    2.5/15: {channel.p_gb: 0.025, channel.p_bg: 0.15}
    5/20:   {channel.p_gb: 0.05, channel.p_bg: 0.2}
    2.5/10: {channel.p_gb: 0.025, channel.p_bg: 0.1}
    1.25/5: {channel.p_gb: 0.0125, channel.p_bg: 0.05}
    5/15:   {channel.p_gb: 0.05, channel.p_bg: 0.15}
    10/20:  {channel.p_gb: 0.1, channel.p_bg: 0.2}
    5/10:   {channel.p_gb: 0.05, channel.p_bg: 0.1}
  receiver:
    rho:     {conceal.weights: rho}
    nearest: {conceal: {block: nearest}, dynamic: {block: deltas, width: 2, rule: filled}}
    linear:  {conceal: {block: linear}, dynamic: {block: deltas, width: 2, rule: filled}}
    best:    {dynamic: {block: reconstruct, in: centre}}
stop: {passes: 8}
labels:
  accuracy: Word accuracy
  accuracy errors: Word errors
  losses: Channel (the share lost, or P_GB/P_BG in %)
  rho: ρ-WVR
  nearest: Nearest frame
  linear: Linear interpolation
  best: Reconstruction (ours)
figures:
  word-errors: {x: losses, y: accuracy, errors: yes, size: [7.2, 3.6]}
