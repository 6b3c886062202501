# Each receiver waits just as long as its protection needs, so `delay` shows what that costs.
title: Opus under bursts of loss, with what each protection buys and costs
vars:
  corpus: synthetic
  bitrate: 24000
  packet_ms: 20
  burst_ms: 80
  loss: 0.1
nodes:
  speech:    {block: corpus, source: $corpus, rate: 16000}
  encoder:   {block: opus_encoder, in: speech.audio, bitrate: $bitrate, packet_ms: $packet_ms}
  channel:   {block: gilbert, in: encoder, loss: $loss, burst_ms: $burst_ms}
  repair:    {block: repair, in: channel}
  buffer:    {block: jitter_buffer, in: repair}
  decoder:   {block: opus_decoder, in: buffer}
  concealed: {block: concealed, in: decoder}
  stoi:      {block: stoi, in: {reference: speech.audio, test: decoder}}
  rate:      {block: bit_rate, in: buffer}
  delay:     {block: delay, in: buffer}
sweep:
  loss: [0, 0.02, 0.05, 0.1, 0.2]
  protection:
    none:   {}
    fec:    {encoder.fec: yes, encoder.expected_loss: 0.2}
    red:    {protect: {block: redundancy, in: encoder, distances: 3}, channel.in: protect}
    parity: {protect: {block: parity, in: encoder, group: 6, parity: 3}, channel.in: protect}
    resend:
      buffer.buffer_ms: 140
      resend: {block: resend, in: {packets: buffer, sent: encoder}, rtt_ms: 60, tries: 2}
      decoder.in: resend
      rate.in: resend
labels:
  concealed: Share of speech concealed
  stoi: Intelligibility (STOI)
  delay: Delay
  rate: Bit rate with headers
  loss: Share of packets lost
  none: No protection
  fec: Opus's FEC
  red: Redundancy
  parity: Parity packets
  resend: Resending
figures:
  intelligibility: {x: loss, y: stoi}
  intelligibility-against-delay: {x: delay, y: stoi, at: {loss: 0.1}, title: At 10 % loss}
  intelligibility-against-rate: {x: rate, y: stoi, at: {loss: 0.1}, title: At 10 % loss}
finding: {metrics: [stoi, concealed], at: {loss: 0.1}}
