name: hsrp
description: Cisco's Hot Standby Router Protocol, versions 1 and 2
filter: hsrp
period: 3s
fields:
  hsrp.group: group
  hsrp.state: state
  hsrp.priority: priority
  hsrp.virt_ip: virtual address
  hsrp.auth_data: key
  hsrp2.group: group
  hsrp2.state: state
  hsrp2.priority: priority
  hsrp2.virt_ip: virtual address
  hsrp2.auth_data: key
secrets: [hsrp.auth_data, hsrp2.auth_data, hsrp2.md5_auth_data]
examples:
  Active routers: hsrp.state == 16 || hsrp2.state == 6
  Takeovers: hsrp.opcode == 1 || hsrp2.opcode == 1
checks:
  hsrp-two-active:
    severity: critical
    problem: Two HSRP routers stay active in one group
    fix: They do not accept each other's Hellos. Compare their keys, and look for a filter.
    when: hsrp.opcode == 0 && hsrp.state == 16 || hsrp2.opcode == 0 && hsrp2.state == 6
    by: &group [family, hsrp.group, hsrp2.group]
    show: [hsrp.group, hsrp2.group]
    live: 10s
    rule: {kind: conflict, turns: 3}
  hsrp-address:
    severity: major
    problem: The virtual addresses of an HSRP group differ
    fix: Give the group the same address on every router.
    # A router that has yet to learn the address sends 0.0.0.0.
    when: hsrp.virt_ip != 0.0.0.0 || hsrp2.virt_ip != 0.0.0.0
    by: *group
    live: 10s
    rule: {kind: differ, fields: [hsrp.virt_ip, hsrp2.virt_ip]}
  hsrp-authentication:
    severity: major
    problem: The keys of an HSRP group differ
    fix: Give the group the same key on every router.
    when: hsrp.opcode == 0 || hsrp2.opcode == 0
    by: *group
    live: 10s
    rule: {kind: differ, fields: [hsrp.auth_data, hsrp2.auth_data]}
---
name: vrrp
description: The Virtual Router Redundancy Protocol
filter: vrrp
period: 1s
fields: {vrrp.virt_rtr_id: group, vrrp.prio: priority, vrrp.ip_addr: virtual address, vrrp.adver_int: interval}
secrets: [vrrp.auth_string, vrrp.md5_auth_data]
examples:
  A master that resigns: vrrp.prio == 0
checks:
  vrrp-two-masters:
    severity: critical
    problem: Two VRRP routers stay master of one group
    fix: They do not accept each other's advertisements. Compare intervals, addresses and keys, and look for a filter.
    when: vrrp.prio > 0
    by: [family, vrrp.virt_rtr_id]
    show: [vrrp.virt_rtr_id, vrrp.prio, vrrp.ip_addr, vrrp.adver_int]
    live: 10s
    rule: {kind: conflict, turns: 4}
---
name: wccp
description: Cisco's redirection of traffic to web caches
filter: wccp
fields: {wccp.message: type, wccp.service_info_type: kind of service, wccp.service_info_dyn_id: service}
examples:
  Caches that announce themselves: wccp.message == 10
