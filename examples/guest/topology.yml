# Its one guest is this machine, with eve-iac-guest on PATH. docs/machine.md shows a virtual machine and a container.
nodes:
  box: {guest: "command:eve-iac-guest --stdio"}
