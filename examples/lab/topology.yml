# Four simulated routers, built into eve-iac: they need no lab server and forward no packets.
# To use a real device, give its console instead, such as "telnet://192.0.2.10:32769".
name: demo
defaults:
  enable_password: example-placeholder
nodes:
  n_1: {name: core1, console: "sim:router"}
  n_2: {name: core2, console: "sim:router"}
  n_3: {name: edge1, console: "sim:router"}
  n_4: {name: edge2, console: "sim:router"}
