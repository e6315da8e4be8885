# Das U-Boot. Its prompt is chosen at build time; these are the usual ones.
name: u_boot
outranks: [cisco_ios, cisco_asa, aruba_cx, frr, fortinet_fortios]
help_key: false
patterns:
  banner: ['^U-Boot (SPL )?20\d\d\.\d\d']
  shell: ['([\w-]+ ?)?=> ', '(?i)u-?boot ?[>#] ']
  error: ['Unknown command ''', '## (Error: |Command too long)']
  reboot: ['^resetting \.\.\.']
samples:
  banner: ['U-Boot 2023.01 (Jan 01 2023 - 00:00:00 +0000)']
  shell: ['=> ', 'u-boot=> ', 'U-Boot> ']
  error: ['Unknown command ''x'' - try ''help''', '## Error: "x" not defined']
  reboot: ['resetting ...']
