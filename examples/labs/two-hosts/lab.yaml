# yaml-language-server: $schema=../../../schema/lab.schema.json
# The smallest lab: two hosts and a cable.
name: two-hosts

nodes:
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  PC2: {template: VPCS, ip: 10.0.0.2/24}

links:
  - PC1 -- PC2

tests:
  there: {from: PC1, ping: PC2}
  back: {from: PC2, ping: 10.0.0.1}
