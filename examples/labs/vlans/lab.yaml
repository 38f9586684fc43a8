# yaml-language-server: $schema=../../../schema/lab.schema.json
# Two VLANs across a trunk. All four hosts share a subnet, so only the VLANs keep staff and guests apart.
name: vlans

defaults: {template: VPCS}

nodes:
  SW1..2: {template: Ethernet switch}
  Staff1..2: {ip: "10.0.0.1{{ i }}/24"}
  Guest1..2: {ip: "10.0.0.2{{ i }}/24"}

links:
  - {link: SW1:e0 -- SW2:e0, trunk: true}
  - {link: Staff1..2 -- SW1..2:e1, vlan: 10}
  - {link: Guest1..2 -- SW1..2:e2, vlan: 20}

tests:
  staff: {from: Staff1, ping: Staff2}
  guests: {from: Guest1, ping: Guest2}
  apart: {from: Guest1, ping: Staff1..2, expect: fail}
