steps:
  - send_lines: |
      configure terminal
      ip route 198.51.100.0/24 blackhole
      end
