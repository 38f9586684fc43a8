name: eigrp
description: EIGRP for IPv4 and IPv6
filter: eigrp
period: 5s
fields:
  eigrp.opcode: type
  eigrp.as: AS
  eigrp.par.k1: K1
  eigrp.par.k2: K2
  eigrp.par.k3: K3
  eigrp.par.k4: K4
  eigrp.par.k5: K5
  eigrp.par.holdtime: hold time
  eigrp.auth.type: authentication
meanings:
  eigrp.auth.type: {2: MD5, 3: SHA-256}
secrets: [eigrp.auth.digest]
examples:
  Hellos: eigrp.opcode == 5 && eigrp.ack == 0
  Searches for a lost route: eigrp.opcode in {3, 4}
checks:
  eigrp-k-values:
    severity: major
    problem: The EIGRP metric weights differ
    fix: Set the same `metric weights` on both routers.
    # Acknowledgements have no weights, and a goodbye has 255.
    when: &hello eigrp.par.k1 != 255
    by: [family, eigrp.as]
    live: 20s
    rule: {kind: differ, fields: [eigrp.par.k1, eigrp.par.k2, eigrp.par.k3, eigrp.par.k4, eigrp.par.k5]}
  eigrp-as:
    severity: major
    problem: The EIGRP AS numbers differ
    fix: Run EIGRP under the same AS number on both routers.
    when: *hello
    by: [family]
    live: 20s
    rule: {kind: differ, fields: [eigrp.as]}
  eigrp-authentication:
    severity: major
    problem: EIGRP authentication differs
    fix: Use the same kind of authentication and key on both interfaces.
    when: *hello
    by: [family, eigrp.as]
    live: 20s
    rule: {kind: differ, fields: [eigrp.auth.type]}
  eigrp-goodbye:
    severity: major
    problem: An EIGRP router said goodbye
    fix: Look on it for a passive interface, a removed network or a process that is shut down.
    when: eigrp.par.k1 == 255 && eigrp.par.k5 == 255
    until: *hello
    by: [src, eigrp.as]
    show: [eigrp.as]
    rule: {kind: match}
  eigrp-stuck-in-active:
    severity: major
    problem: An EIGRP query has waited so long that the router asks again
    fix: Follow the query to the router that does not reply. Stub routers and summaries keep queries short.
    when: eigrp.opcode == 10
    by: [src, dst]
    show: [dst]
    rule: {kind: match}
---
name: rip
description: RIP, versions 1 and 2
filter: rip
period: 30s
fields: {rip.command: command, rip.version: version, rip.ip: network, rip.metric: metric, rip.auth.type: authentication, rip.auth.passwd: password}
meanings:
  rip.auth.type: {2: password, 3: cryptographic}
secrets: [rip.auth.passwd, rip.authentication_data]
examples:
  Unreachable routes: rip.command == 2 && rip.metric == 16
checks:
  rip-version:
    severity: major
    problem: The RIP versions differ
    fix: Run version 2 on both routers.
    when: rip.command == 2
    live: 100s
    rule: {kind: differ, fields: [rip.version]}
  rip-authentication:
    severity: major
    problem: RIP authentication differs
    fix: Use the same kind of authentication and key on both interfaces.
    when: rip.command == 2 && rip.version == 2
    live: 100s
    rule: {kind: differ, fields: [rip.auth.type, rip.auth.passwd]}
  rip-route-lost:
    severity: info
    problem: RIP announces routes as unreachable
    fix: With poison reverse this is normal. Otherwise a network is down, or more than 15 hops away.
    when: rip.command == 2 && rip.metric == 16
    by: [src]
    rule: {kind: match}
---
name: isis
aliases: [is-is]
description: IS-IS
filter: isis
period: 10s
fields:
  isis.type: type
  isis.hello.source_id: system id
  isis.hello.circuit_type: level
  isis.hello.area_address: area (after its length)
  isis.hello.holding_timer: hold time
  isis.hello.pdu_length: padded size
examples:
  Hellos: isis.type in {15, 16, 17}
  Link-state packets: isis.type in {18, 20}
checks:
  isis-area:
    severity: minor
    problem: Routers in different IS-IS areas cannot be level 1 neighbours
    fix: Give both the same area, unless they are meant to meet at level 2 only.
    when: isis.type == 15 || isis.type == 17 && isis.hello.circuit_type != 2
    speaker: isis.hello.source_id
    rule: {kind: differ, fields: [isis.hello.area_address], overlap: true}
  isis-level:
    severity: major
    problem: One IS-IS router is level 1 only and another level 2 only
    fix: Give the interfaces a level in common.
    when: isis.hello.circuit_type in {1, 2}
    until: isis.hello.circuit_type == 3
    speaker: isis.hello.source_id
    rule: {kind: differ, fields: [isis.hello.circuit_type]}
  isis-mtu:
    severity: minor
    problem: IS-IS Hellos are padded to different sizes
    fix: Set the same MTU on both interfaces.
    when: isis.hello.pdu_length > 500
    speaker: isis.hello.source_id
    rule: {kind: differ, fields: [isis.hello.pdu_length]}
  isis-duplicate-id:
    severity: critical
    problem: Two IS-IS routers have one system id
    fix: Change the system id in the NET of one of them.
    when: isis.hello.source_id
    by: [isis.hello.source_id]
    speaker: station
    show: [isis.hello.source_id]
    rule: {kind: conflict, turns: 1}
---
name: pim
description: Protocol Independent Multicast
filter: pim
fields: {pim.type: type, pim.holdtime: hold time, pim.dr_priority: DR priority, pim.group: group, pim.rp: rendezvous point}
examples:
  Joins and prunes: pim.type == 3
  Registration of sources: pim.type in {1, 2}
---
name: auto_rp
aliases: [auto-rp]
description: Cisco's announcements of multicast rendezvous points
filter: auto_rp
fields: {auto_rp.type: type, auto_rp.rp_addr: rendezvous point, auto_rp.group_prefix: groups, auto_rp.holdtime: hold time}
examples:
  Mappings: auto_rp.type == 2
---
name: dvmrp
description: The Distance Vector Multicast Routing Protocol, and mrinfo
filter: dvmrp
fields: {dvmrp.v3.code: type, dvmrp.neighbor: neighbour, dvmrp.metric: metric}
examples:
  Probes: dvmrp.v3.code == 1
