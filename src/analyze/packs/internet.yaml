name: arp
description: IPv4 address resolution
filter: arp
fields:
  arp.opcode: operation
  arp.src.proto_ipv4: address
  arp.src.hw_mac: MAC address
  arp.dst.proto_ipv4: target
examples:
  Requests: arp.opcode == 1
  Announcements: arp.isgratuitous
checks:
  arp-unanswered:
    severity: major
    problem: ARP requests get no reply
    fix: Check that the target is up and has that address, and that both are in the same VLAN and subnet.
    # Announcements and probes hope for silence.
    when: arp.opcode == 1 && arp.src.proto_ipv4 != arp.dst.proto_ipv4 && arp.src.proto_ipv4 != 0.0.0.0
    by: [arp.src.proto_ipv4, arp.dst.proto_ipv4]
    until: arp.opcode == 2
    until_by: [arp.dst.proto_ipv4, arp.src.proto_ipv4]
    speaker: arp.src.proto_ipv4
    show: [arp.dst.proto_ipv4]
    # A switch floods a request and not its reply, so only quick repeats show that there was none.
    live: 10s
    rule: {kind: unanswered, tries: 3, grace: 500ms}
  arp-duplicate-address:
    severity: critical
    problem: Two devices claim one IPv4 address
    fix: Give one of them another address.
    when: arp.src.proto_ipv4 != 0.0.0.0 && arp.src.hw_mac == eth.src
    by: [arp.src.proto_ipv4]
    speaker: arp.src.hw_mac
    show: [arp.src.proto_ipv4]
    live: 2m
    rule: {kind: conflict, turns: 3, together: 1s}
---
name: ip
aliases: [ipv4]
description: IPv4
filter: ip
fields: {ip.src: source, ip.dst: destination, ip.proto: protocol, ip.ttl: TTL, ip.len: length, ip.dsfield.dscp: DSCP}
examples:
  One subnet: ip.addr == 10.0.0.0/24
  Fragments: ip.flags.mf == 1 || ip.frag_offset > 0
checks:
  corruption:
    severity: major
    problem: Packets arrive with wrong checksums
    fix: Look for a `corrupt` setting on this link or on one before it.
    # A checksum of 0 is one that was left for the network card to fill in.
    when: ip.checksum.status == 0 && ip.checksum != 0 || icmp.checksum.status == 0
    speaker: station
    rule: {kind: match}
  routing-loop:
    severity: critical
    problem: A packet goes back and forth until its TTL runs out
    fix: Each of these routers has the other as its next hop for the destination. Correct one route.
    when: ip.ttl < 16 && ip.ttl > 1
    by: [src, dst, ip.id, ip.frag_offset]
    speaker: station
    show: [dst]
    live: 10s
    rule: {kind: conflict, turns: 3}
---
name: ipv6
description: IPv6
filter: ipv6
fields: {ipv6.src: source, ipv6.dst: destination, ipv6.nxt: next header, ipv6.hlim: hop limit, ipv6.plen: length}
examples:
  Link-local traffic: ipv6.src == fe80::/10
---
name: icmp
aliases: [ping]
description: Pings and IPv4 error reports
filter: icmp
fields:
  icmp.type: type
  icmp.code: code
  icmp.seq: sequence
  icmp.resptime: reply time in ms
  icmp.mtu: next hop's MTU
  icmp.redir_gw: better gateway
meanings:
  icmp.code: {0: no route, 1: host unreachable, 6: unknown network, 7: unknown host, 9: network prohibited, 10: host prohibited, 13: filtered}
examples:
  Pings: icmp.type in {0, 8}
  Errors: icmp.type in {3, 11}
checks:
  ping-unanswered:
    severity: major
    problem: Pings get no reply
    fix: Check that the destination is up and has a route back, and that nothing on the way drops the packets.
    when: icmp.type == 8 && eth.dst.ig != 1 || icmp.type == 8 && !eth.dst.ig
    by: [src, dst]
    until: icmp.type == 0
    until_by: [dst, src]
    show: [dst]
    rule: {kind: unanswered, tries: 3, grace: 1s}
  icmp-unreachable:
    severity: major
    problem: A router cannot deliver packets
    fix: Give it a route to the destination, or bring the destination up.
    when: icmp.type == 3 && icmp.code in {0, 1, 6, 7}
    by: [src, dst]
    show: [icmp.code, dst]
    rule: {kind: match}
  icmp-filtered:
    severity: major
    problem: A filter refuses packets
    fix: If the traffic should pass, correct the access list on the device that reports it.
    when: icmp.type == 3 && icmp.code in {9, 10, 13}
    by: [src, dst]
    show: [icmp.code, dst]
    rule: {kind: match}
  path-mtu:
    severity: minor
    problem: A sender keeps sending packets that are too big for the path
    fix: Let these reports reach the sender, or lower its MTU or TCP segment size.
    when: icmp.type == 3 && icmp.code == 4
    by: [src, dst]
    show: [icmp.mtu, dst]
    rule: {kind: rate, count: 3, window: 30s, burst: 200ms}
  ttl-exceeded:
    severity: minor
    problem: Packets keep running out of TTL
    fix: Unless someone is tracing the route, look for a routing loop beyond this router.
    when: icmp.type == 11 && icmp.code == 0
    by: [src, dst]
    show: [dst]
    explained_by: [routing-loop]
    # A traceroute draws three from each hop.
    rule: {kind: rate, count: 4, window: 15s}
  icmp-redirect:
    severity: info
    problem: A router redirects a host to a better gateway
    fix: Check the host's gateway and subnet mask.
    when: icmp.type == 5
    by: [src, dst]
    show: [icmp.redir_gw, dst]
    rule: {kind: match}
  latency:
    severity: minor
    problem: Pings take over 100 ms
    fix: Look for a `delay` setting on this link or beyond it, or for an overloaded emulator.
    when: icmp.resptime > 100
    until: icmp.resptime < 50
    by: [src, dst]
    show: [icmp.resptime]
    rule: {kind: match, count: 3}
---
name: icmpv6
description: IPv6 pings, neighbour discovery and error reports
filter: icmpv6
fields:
  icmpv6.type: type
  icmpv6.code: code
  icmpv6.nd.ns.target_address: target
  icmpv6.nd.na.target_address: address
  icmpv6.opt.prefix: prefix
meanings:
  icmpv6.code: {0: no route, 1: prohibited, 2: beyond scope, 3: address unreachable, 5: source refused, 6: reject route}
examples:
  Neighbour discovery: icmpv6.type in {135, 136}
  Router advertisements: icmpv6.type == 134
checks:
  nd-unanswered:
    severity: major
    problem: Neighbour solicitations get no reply
    fix: Check that the target is up and has that address, and that both are in the same VLAN.
    # The test for a duplicate address, sent from ::, hopes for silence.
    when: 'icmpv6.type == 135 && ipv6.src != ::'
    by: [src, icmpv6.nd.ns.target_address]
    until: icmpv6.type == 136
    until_by: [dst, icmpv6.nd.na.target_address]
    show: [icmpv6.nd.ns.target_address]
    live: 10s
    rule: {kind: unanswered, tries: 3, grace: 500ms}
  nd-duplicate-address:
    severity: critical
    problem: Two devices claim one IPv6 address
    fix: Give one of them another address.
    # Those who share an anycast address do not ask to override each other.
    when: icmpv6.nd.na.flag.o == 1
    by: [icmpv6.nd.na.target_address]
    speaker: station
    show: [icmpv6.nd.na.target_address]
    live: 2m
    rule: {kind: conflict, turns: 3, together: 1s}
  ping6-unanswered:
    severity: major
    problem: IPv6 pings get no reply
    fix: Check that the destination is up and has a route back, and that nothing on the way drops the packets.
    when: icmpv6.type == 128 && eth.dst.ig != 1 || icmpv6.type == 128 && !eth.dst.ig
    by: [src, dst]
    until: icmpv6.type == 129
    until_by: [dst, src]
    show: [dst]
    rule: {kind: unanswered, tries: 3, grace: 1s}
  icmpv6-unreachable:
    severity: major
    problem: A router cannot or will not deliver IPv6 packets
    fix: Give it a route to the destination, or correct its filter.
    when: icmpv6.type == 1 && icmpv6.code != 4
    by: [src, dst]
    show: [icmpv6.code, dst]
    rule: {kind: match}
---
name: tcp
description: TCP
filter: tcp
fields:
  tcp.srcport: port
  tcp.dstport: destination port
  tcp.flags: flags
  tcp.len: length
  tcp.window_size_value: window
examples:
  Attempts to connect: tcp.flags.syn == 1 && tcp.flags.ack == 0
  Trouble: tcp.analysis.flags
checks:
  tcp-unanswered:
    severity: major
    problem: Attempts to connect get no answer
    fix: Check the routes both ways, and look for a filter that drops the port.
    when: tcp.flags.syn == 1 && tcp.flags.ack == 0 && tcp.dstport != 179
    by: [src, dst, tcp.dstport]
    until: tcp.flags.syn == 1 && tcp.flags.ack == 1 || tcp.flags.reset == 1
    until_by: [dst, src, tcp.srcport]
    show: [dst, tcp.dstport]
    rule: {kind: unanswered, tries: 3, grace: 1s}
  tcp-refused:
    severity: minor
    problem: Connections are refused
    fix: Start the service on that port, or correct the port that the client uses.
    # Only the reset that answers a SYN has sequence number 0.
    when: tcp.flags.reset == 1 && tcp.flags.ack == 1 && tcp.seq_raw == 0 && tcp.srcport != 179
    until: tcp.flags.syn == 1 && tcp.flags.ack == 1
    by: [src, tcp.srcport]
    show: [tcp.srcport]
    rule: {kind: match}
  tcp-retransmissions:
    severity: minor
    problem: TCP keeps sending data again
    fix: Look for loss on the path, or for an MTU that drops the large packets.
    # A router on a stick shows each packet twice, at once.
    when: tcp.analysis.retransmission && tcp.time_delta > 0.1 && tcp.len > 0
    by: [src, dst]
    show: [dst]
    rule: {kind: rate, count: 4, window: 30s}
  tcp-zero-window:
    severity: minor
    problem: A receiver has stopped taking data
    fix: The program behind this port is stuck or overloaded.
    when: tcp.window_size_value == 0 && tcp.flags.reset == 0 && tcp.flags.syn == 0 && tcp.flags.fin == 0
    until: tcp.window_size_value > 0
    by: [src, tcp.srcport, tcp.dstport]
    show: [tcp.srcport]
    rule: {kind: match, count: 3}
---
name: udp
description: UDP
filter: udp
fields: {udp.srcport: port, udp.dstport: destination port, udp.length: length}
examples:
  Traceroute probes: udp.dstport in {33434..33534}
---
name: gre
description: GRE tunnels
filter: gre
fields: {gre.proto: protocol, gre.key: tunnel key}
examples:
  IPv6 in a tunnel: gre.proto == 0x86dd
---
name: l2tp
description: The Layer 2 Tunnelling Protocol
filter: l2tp
fields: {l2tp.tunnel: tunnel, l2tp.session: session, l2tp.avp.message_type: message, l2tp.result_code: result}
examples:
  Tunnels and sessions that end: l2tp.avp.message_type in {4, 14}
