# With --set trace=FILE, the network is a capture of RTP, a log of times or a list of delays.
title: Loss against delay in a jitter buffer
vars:
  corpus: synthetic
  bitrate: 24000
  packet_ms: 20
  trace: null
  buffer_ms: 80
nodes:
  speech:    {block: corpus, source: $corpus, rate: 16000}
  encoder:   {block: opus_encoder, in: speech.audio, bitrate: $bitrate, packet_ms: $packet_ms}
  channel:   {block: network, in: encoder, file: $trace}
  repair:    {block: repair, in: channel}
  buffer:    {block: jitter_buffer, in: repair, buffer_ms: $buffer_ms}
  decoder:   {block: opus_decoder, in: buffer}
  concealed: {block: concealed, in: decoder}
  stoi:      {block: stoi, in: {reference: speech.audio, test: decoder}}
  rate:      {block: bit_rate, in: buffer}
  delay:     {block: delay, in: buffer}
sweep:
  buffer_ms: [20, 40, 80, 160, 320]
labels:
  concealed: Share of speech concealed
  stoi: Intelligibility (STOI)
  delay: Delay
  buffer_ms: Buffer (ms)
figures:
  intelligibility-against-delay: {x: delay, y: stoi, along: buffer_ms}
  concealed: {x: buffer_ms, y: concealed}
finding: {metrics: [concealed, stoi, delay]}
