# yaml-language-server: $schema=../../../schema/lab.schema.json
# PC1 -- R1 -- R2 -- PC2, routed by OSPF. The server needs a template called FRR, with ports eth0 to eth3.
name: ospf

vars:
  area: 0

nodes:
  R1..2: {template: FRR, device: frr, config_file: router.conf.j2}
  PC1..2: {template: VPCS, ip: "10.{{ i }}.0.10/24", gateway: "10.{{ i }}.0.1"}

links:
  - R1:eth0 -- R2:eth0
  - R1..2:eth1 -- PC1..2

tests:
  adjacency: {from: R1..2, run: show ip ospf neighbor, matches: Full, within: 30s}
  route: {from: R1, run: show ip route ospf, matches: '10\.2\.0\.0/24.* via 10\.0\.0\.2', within: 30s}
  across: {from: PC1, ping: PC2, within: 30s, points: 2}
