# Takes a freshly booted router to a first configuration, and leaves it at the privileged prompt:
#   eve-iac console run examples/lab n_1 examples/bootstrap.yaml
steps:
  - {expect: "Press RETURN", send: ""}
  - {expect: "Router>", send: enable}
  # For a real device, keep the secret out of the file with `send_secret_env: NAME`.
  - {expect: "Password:", send_secret: example-placeholder}
  - {expect: "Router#", send: configure terminal}
  - {expect: '\(config\)#', send: hostname core1}
  - {expect: 'core1\(config\)#', send: interface GigabitEthernet0/0}
  - {expect: '\(config-if\)#', send: ip address 192.0.2.1 255.255.255.0}
  - {expect: '\(config-if\)#', send: no shutdown}
  - {expect: '\(config-if\)#', send: end}
  - {expect: "core1#"}
