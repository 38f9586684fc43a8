name: ospf
aliases: [ospfv3]
description: OSPF, versions 2 and 3
filter: ospf
period: 10s
fields:
  ospf.msg: type
  ospf.srcrouter: router id
  ospf.area_id: area
  ospf.hello.hello_interval: hello interval
  ospf.hello.router_dead_interval: dead interval
  ospf.hello.network_mask: mask
  ospf.hello.designated_router: designated router
  ospf.hello.active_neighbor: neighbours
  ospf.auth.type: authentication
  ospf.auth.crypt.key_id: key id
  ospf.auth.simple: password
  ospf.db.interface_mtu: MTU
  ospf.v2.options.e: external routes
  ospf.v2.options.n: NSSA
  ospf.v3.options.e: external routes
  ospf.v3.options.n: NSSA
meanings:
  ospf.auth.type: {0: none, 1: password, 2: cryptographic}
secrets: [ospf.auth.simple, ospf.auth.crypt.data]
examples:
  Hellos: ospf.msg == 1
  Database exchange: ospf.msg == 2
  Withdrawn routes: ospf.lsa.age == 3600
checks:
  ospf-timers:
    severity: major
    problem: The OSPF timers differ
    fix: Set the same hello and dead intervals on both interfaces.
    # A virtual link's Hellos, which have a higher TTL, are not about this link.
    when: &hello ospf.msg == 1 && ip.ttl == 1 || ospf.msg == 1 && ipv6.hlim == 1
    by: &process [ospf.version, ospf.instance_id]
    rule: {kind: differ, fields: [ospf.hello.hello_interval, ospf.hello.router_dead_interval]}
  ospf-area:
    severity: major
    problem: The OSPF areas differ
    fix: Put both interfaces in the same area.
    when: *hello
    by: *process
    rule: {kind: differ, fields: [ospf.area_id]}
  ospf-authentication:
    severity: major
    problem: OSPF authentication differs
    fix: Use the same kind of authentication, key id and key on both interfaces.
    when: *hello
    by: *process
    rule: {kind: differ, fields: [ospf.auth.type, ospf.auth.crypt.key_id, ospf.auth.simple]}
  ospf-area-type:
    severity: major
    problem: The routers disagree on whether the area is a stub or an NSSA
    fix: Give the area the same type on every router in it.
    when: *hello
    by: [ospf.version, ospf.instance_id, ospf.area_id]
    rule: {kind: differ, fields: [ospf.v2.options.e, ospf.v2.options.n, ospf.v3.options.e, ospf.v3.options.n]}
  ospf-mask:
    severity: major
    problem: The subnet masks in OSPF Hellos differ
    fix: Give both interfaces the same prefix length.
    # Point-to-point links, which elect no one, ignore the mask.
    when: ospf.hello.network_mask != 0.0.0.0 && ospf.hello.designated_router != 0.0.0.0
    rule: {kind: differ, fields: [ospf.hello.network_mask]}
  ospf-mtu:
    severity: major
    problem: The MTUs of OSPF neighbours differ
    fix: Set the same MTU on both interfaces.
    when: ospf.db.interface_mtu > 0 && ospf.dbd.i == 1 || ospf.db.interface_mtu > 0 && ospf.dbd.ms == 0
    # The master goes on only when each has accepted the other, as with mtu-ignore.
    until: &exchanging ospf.msg == 2 && ospf.dbd.i == 0 && ospf.dbd.ms == 1
    by: *process
    rule: {kind: differ, fields: [ospf.db.interface_mtu]}
  ospf-duplicate-id:
    severity: critical
    problem: Two OSPF routers have one router id
    fix: Give one of them another router id, and restart its OSPF process.
    when: *hello
    by: [ospf.version, ospf.instance_id, ospf.srcrouter]
    speaker: station
    show: [ospf.srcrouter, src]
    rule: {kind: conflict, turns: 1}
  ospf-no-adjacency:
    severity: major
    problem: OSPF routers send Hellos and do not accept each other's
    fix: Compare their keys, which do not show on the wire, and their subnets, and look for a filter.
    when: ospf.msg == 1 && !ospf.hello.active_neighbor
    until: ospf.hello.active_neighbor
    by: *process
    show: [ospf.srcrouter]
    explained_by: &mismatches [ospf-timers, ospf-area, ospf-authentication, ospf-area-type, ospf-mask, ospf-duplicate-id]
    rule: {kind: conflict, turns: 4}
  ospf-one-way:
    severity: major
    problem: An OSPF router lists a neighbour that does not list it
    fix: The neighbour has gone or does not hear it. Look for a filter or a one-way link.
    when: ospf.hello.active_neighbor
    by: [ospf.version, ospf.srcrouter]
    until: ospf.hello.active_neighbor
    until_by: [ospf.version, ospf.hello.active_neighbor]
    show: [ospf.hello.active_neighbor]
    explained_by: *mismatches
    rule: {kind: unanswered, tries: 4, grace: 1s}
  ospf-exstart:
    severity: major
    problem: An OSPF database exchange does not get past its first packet
    fix: Compare the MTUs, and check that unicast packets pass between the routers.
    when: ospf.dbd.i == 1
    until: *exchanging
    by: [pair]
    show: [dst]
    explained_by: [ospf-mtu, ospf-duplicate-id]
    rule: {kind: rate, count: 4, window: 30s, burst: 2s}
