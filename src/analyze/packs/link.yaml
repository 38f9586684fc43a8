name: ethernet
aliases: [eth]
description: Ethernet frames
filter: eth
fields: {eth.src: source MAC, eth.dst: destination MAC, eth.type: EtherType}
examples:
  Broadcasts: eth.dst == ff:ff:ff:ff:ff:ff
  Multicasts and broadcasts: eth.dst.ig == 1
---
name: vlan
aliases: [dot1q]
description: IEEE 802.1Q tags on a trunk
filter: vlan
fields: {vlan.id: VLAN, vlan.priority: priority, vlan.etype: EtherType}
examples:
  One VLAN: vlan.id == 10
  Two tags (QinQ): count(vlan.id) > 1
---
name: isl
description: Cisco's Inter-Switch Link, the trunk format before 802.1Q
filter: isl
fields: {isl.vlan_id: VLAN, isl.src: source MAC, isl.bpdu: control frame}
examples:
  One VLAN: isl.vlan_id == 10
---
name: llc
description: IEEE 802.2 logical link control, which carries STP, CDP and IS-IS
filter: llc
fields: {llc.dsap: destination SAP, llc.ssap: source SAP, llc.oui: organisation}
examples:
  Cisco's control protocols: llc.oui == 0x00000c
---
name: loop
description: Ethernet loopback frames, which Cisco ports send as keepalives
filter: loop
fields: {loop.function: function, loop.receipt_number: receipt, loop.skipcount: skip count}
examples:
  Keepalives: loop && eth.src == eth.dst
---
name: hdlc
aliases: [chdlc]
description: Cisco HDLC, the default on serial ports
filter: chdlc
fields: {chdlc.address: address, chdlc.protocol: protocol}
examples:
  IPv4 only: chdlc.protocol == 0x0800
---
name: slarp
description: Keepalives and address requests on a Cisco HDLC link
filter: slarp
fields: {slarp.ptype: type, slarp.mysequence: own sequence, slarp.yoursequence: peer's sequence}
examples:
  Keepalives: slarp.ptype == 2
checks:
  slarp-unheard:
    severity: major
    problem: An end of the serial link hears no keepalives
    fix: Give both ends the same encapsulation and keepalive setting.
    when: slarp.ptype == 2 && slarp.yoursequence == 0
    until: slarp.ptype == 2 && slarp.yoursequence > 0
    rule: {kind: unanswered, tries: 4, grace: 1s}
---
name: ppp
description: The Point-to-Point Protocol, with its negotiation and logins
filter: ppp || lcp || pap || chap
fields:
  ppp.protocol: protocol
  ppp.code: code
  lcp.opt.mru: largest packet
  pap.code: PAP code
  pap.peer_id: PAP user
  chap.code: CHAP code
  chap.name: CHAP name
meanings:
  ppp.protocol: {0xc021: LCP, 0x8021: IPCP, 0x8057: IPV6CP}
  pap.code: {3: refused}
  chap.code: {4: failure}
secrets: [pap.password, chap.value]
examples:
  Link negotiation: lcp
  Logins: pap || chap
checks:
  ppp-authentication:
    severity: major
    problem: A PPP login is refused
    fix: Give each router a user with the other's name, and the same password on both.
    when: chap.code == 4 || pap.code == 3
    until: chap.code == 3 || pap.code == 2
    show: [chap.code, pap.code]
    rule: {kind: match}
  ppp-unanswered:
    severity: major
    problem: PPP's requests to configure the link are not acknowledged
    fix: Check that the other end is up, uses PPP, and accepts the options and address asked for.
    when: ppp.code == 1 && ppp.protocol in {0xc021, 0x8021}
    until: ppp.code == 2
    by: [ppp.protocol]
    show: [ppp.protocol]
    rule: {kind: unanswered, tries: 5, grace: 1s}
---
name: frame_relay
aliases: [fr, frame-relay]
description: Frame Relay circuits
filter: fr
fields: {fr.dlci: DLCI, fr.fecn: forward congestion, fr.becn: backward congestion, fr.de: may be discarded}
examples:
  One circuit: fr.dlci == 102
  Management (LMI): fr.dlci in {0, 1023}
checks:
  frame-relay-congestion:
    severity: minor
    problem: The Frame Relay network reports congestion
    fix: Shape the circuit's traffic to its committed rate.
    when: fr.fecn == 1 || fr.becn == 1
    rule: {kind: rate, count: 3, window: 10s}
---
name: mpls
description: MPLS label stacks
filter: mpls
fields: {mpls.label: label, mpls.exp: traffic class, mpls.bottom: last label, mpls.ttl: TTL}
examples:
  Two labels or more, as in a VPN: mpls.bottom == 0
