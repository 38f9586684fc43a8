# yaml-language-server: $schema=../../../schema/lab.schema.json
# Two buildings with a router each, joined by a fast and a slow link and routed by OSPF.
# The server needs a template called FRR, with ports eth0 to eth3.
name: campus

nodes:
  Core1..2: {template: FRR, device: frr, config_file: core.conf.j2}
  SW1..2: {template: Ethernet switch}
  Staff1..3: {template: VPCS, ip: "10.1.0.1{{ i }}/24", gateway: 10.1.0.1}
  Lab1..3: {template: VPCS, ip: "10.2.0.1{{ i }}/24", gateway: 10.2.0.1}

links:
  - Core1:eth0 -- Core2:eth0
  - {link: Core1:eth1 -- Core2:eth1, delay: 20ms}
  - Core1..2:eth2 -- SW1..2:e0
  - Staff1..3 -- SW1:e1..3
  - Lab1..3 -- SW2:e1..3

tests:
  local: {from: Staff1, ping: Staff2..3}
  both-links: {from: Core1, run: show ip ospf neighbor, matches: '(?s)Full.*Full', within: 30s}
  across: {from: Staff1, ping: Lab1, within: 30s}
