# An agent for a team. Paths are relative to this file.
listen:
  - unix:/run/eve-iac/agent.sock
  # Put the machine's own address here.
  - 127.0.0.1:7443
tls: {certificate: agent.pem, key: agent.key}

# `eve-iac token new` prints these lines. No token has the digests below.
tokens:
  ci:
    sha256: "0000000000000000000000000000000000000000000000000000000000000001"
    role: operate
    networks: [192.0.2.0/24]
    labs: [demo]
  dashboard:
    sha256: "0000000000000000000000000000000000000000000000000000000000000002"
    role: observe
    networks: [192.0.2.0/24]

# Clients name these as @demo.
labs:
  demo: ../lab

# For labs whose .eve-iac.yml names no `url`.
# eve: {url: "https://192.0.2.10", username: automation, password_file: eve-password, ca_file: eve.pem}
# gns3: {url: "http://192.0.2.20:3080", username: admin, password_file: gns3-password}

# Every console's output and calls, as NODE.log.
# record: /var/lib/eve-iac/records

# metrics_listen: 127.0.0.1:9464
limits:
  hubs: 2000
