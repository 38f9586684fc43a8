name: campus
vars: {site: 1, dns: [1.1.1.1, 9.9.9.9]}
templates:
  Router: {from: FRR, device: frr, ready: 5s, symbol: router.svg, properties: {ram: 256, adapters: 4}}
  Big: {from: router, login: {user: admin, password: hunter2}, properties: {ram: 1024}}
  Legacy: {type: dynamips, properties: {version: 1.10, slots: [010], wic: null, usb: true}}
defaults: {template: VPCS}
nodes:
  Edge:
    template: big
    config: |
      hostname {{ node }}
      dns {{ dns[1] }}
    at: [0, -200]
  Core: {template: Router, was: R2, after: [Edge, SW1], ready: {matches: 'up\s', timeout: 2m}, compute: rack}
  SW1: {template: Ethernet switch}
  PC1..4: {ip: "10.{{ site }}.0.{{ i }}/24", gateway: "10.{{ site }}.0.254"}
  Spare: {state: stopped}
links:
  - {link: Edge:eth0 -- Core:eth0, delay: 20ms, jitter: 5ms, loss: 10%, corrupt: 1%, drop: icmp, state: down}
  - {link: PC1..4 -- SW1:e1..4, vlan: "{{ 10 * i }}"}
  - {link: [Edge:@1/0, SW1:e0], trunk: true, native_vlan: 99}
  - Spare -- SW1:e5
notes:
  staff: {text: "Staff 10.{{ site }}.0.0/24", at: [-300, 150]}
tests:
  mesh: {from: PC1..2, ping: PC1..2, points: 2}
  isolated: {from: PC1, ping: 10.9.9.9, expect: fail}
  adjacency: {from: Edge, run: show ip ospf neighbor, matches: Full, within: 30s}
  hellos: {capture: Edge:eth0, sees: ospf.msg == 1}
