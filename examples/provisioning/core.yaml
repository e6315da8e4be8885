steps:
  - send_lines: [enable, configure terminal]
  - send_file: core.cfg
