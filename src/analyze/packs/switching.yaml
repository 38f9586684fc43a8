name: stp
aliases: [rstp, mstp, pvst]
description: Spanning tree in all its forms
filter: stp
period: 2s
fields:
  stp.type: type
  stp.root.hw: root
  stp.root.prio: root priority
  stp.root.cost: cost to root
  stp.bridge.hw: bridge
  stp.flags.tc: topology change
  stp.pvst.origvlan: VLAN
  mstp.config_name: region
  mstp.config_revision_level: revision
  mstp.config_digest: VLAN map digest
examples:
  Topology changes: stp.flags.tc == 1 || stp.type == 0x80
  One VLAN's tree: stp.pvst.origvlan == 10
checks:
  stp-two-roots:
    severity: critical
    problem: Bridges keep announcing different roots
    fix: One of them does not hear the other's BPDUs. Look for a BPDU filter or a one-way link.
    when: stp.root.hw
    by: [dst, stp.root.ext]
    speaker: stp.root.hw
    show: [src, stp.root.prio]
    live: 7s
    rule: {kind: conflict, turns: 6}
  stp-churn:
    severity: minor
    problem: The spanning tree keeps changing
    fix: Find the port that flaps, and make the ports of hosts edge ports.
    when: stp.flags.tc == 1 || stp.type == 0x80
    rule: {kind: rate, count: 3, window: 3m, burst: 5s}
    live: 3m
  mst-region:
    severity: minor
    problem: The switches are in different MST regions
    fix: Unless this is meant as a boundary, give both the same region name, revision and VLAN map.
    when: mstp.config_digest
    rule: {kind: differ, fields: [mstp.config_name, mstp.config_revision_level, mstp.config_digest]}
  pvst-native-vlan:
    severity: major
    problem: Untagged BPDUs belong to different VLANs
    fix: Give both ends of the trunk the same native VLAN.
    when: stp.pvst.origvlan && !vlan.id && !isl.vlan_id
    rule: {kind: differ, fields: [stp.pvst.origvlan]}
---
name: cdp
description: The Cisco Discovery Protocol
filter: cdp
fields:
  cdp.deviceid: device
  cdp.portid: port
  cdp.platform: platform
  cdp.native_vlan: native VLAN
  cdp.duplex: duplex
  cdp.vtp_management_domain: VTP domain
meanings:
  cdp.duplex: {0: half, 1: full}
examples:
  One device: cdp.deviceid contains "SW1"
checks:
  cdp-native-vlan:
    severity: major
    problem: The native VLANs differ
    fix: Give both ports the same native or access VLAN.
    when: cdp.native_vlan
    speaker: cdp.deviceid
    live: 3m
    rule: {kind: differ, fields: [cdp.native_vlan]}
  cdp-duplex:
    severity: minor
    problem: The duplex settings differ
    fix: Set both ports to full duplex. Between emulated ports the mismatch often does no harm.
    when: cdp.duplex
    speaker: cdp.deviceid
    live: 3m
    rule: {kind: differ, fields: [cdp.duplex]}
  vtp-domain:
    severity: minor
    problem: The VTP domains differ
    fix: Give both switches the same domain, or they will not share VLANs.
    when: cdp.vtp_management_domain != ""
    speaker: cdp.deviceid
    live: 3m
    rule: {kind: differ, fields: [cdp.vtp_management_domain]}
---
name: lldp
description: The Link Layer Discovery Protocol
filter: lldp
fields:
  lldp.tlv.system.name: system
  lldp.port.id: port
  lldp.time_to_live: lifetime
  lldp.ieee.802_1.port_vlan.id: native VLAN
examples:
  A port that is shutting down: lldp.time_to_live == 0
checks:
  lldp-native-vlan:
    severity: major
    problem: The native VLANs differ
    fix: Give both ports the same native or access VLAN.
    when: lldp.ieee.802_1.port_vlan.id > 0
    live: 2m
    rule: {kind: differ, fields: [lldp.ieee.802_1.port_vlan.id]}
---
name: vtp
description: Cisco's VLAN Trunking Protocol
filter: vtp
fields: {vtp.code: type, vtp.md: domain, vtp.conf_rev_num: revision, vtp.vlan_info.vlan_name: VLAN name}
secrets: [vtp.md5_digest]
examples:
  Summaries: vtp.code == 1
---
name: dtp
description: Cisco's Dynamic Trunking Protocol
filter: dtp
fields: {dtp.domain: domain, dtp.tas: configured mode, dtp.tos: trunking, dtp.senderid: sender}
examples:
  Ports that are trunks: dtp.tos == 1
checks:
  dtp-domain:
    severity: minor
    problem: A trunk cannot be negotiated between different VTP domains
    fix: Give both switches the same domain, or make the trunk static.
    when: dtp.domain != ""
    live: 90s
    rule: {kind: differ, fields: [dtp.domain]}
---
name: lacp
description: The Link Aggregation Control Protocol
filter: lacp
period: 30s
fields:
  lacp.actor.sysid: system
  lacp.actor.key: key
  lacp.actor.state.synchronization: in sync
  lacp.actor.state.defaulted: no partner heard
  lacp.partner.sysid: partner
examples:
  Ports that are out of the bundle: lacp.actor.state.synchronization == 0
checks:
  lacp-no-partner:
    severity: major
    problem: An LACP port hears no partner
    fix: Put the port at the other end into an LACP bundle, active or passive.
    when: lacp.actor.state.defaulted == 1
    until: lacp.actor.state.defaulted == 0
    by: [src]
    show: [lacp.actor.key]
    rule: {kind: match, count: 3}
---
name: pagp
description: Cisco's Port Aggregation Protocol
filter: pagp
fields: {pagp.localdevid: device, pagp.partnerdevid: partner, pagp.partnercount: partners, pagp.flags.automode: auto mode}
examples:
  Ports with no partner: pagp.partnercount == 0
---
name: udld
description: Cisco's detection of one-way links
filter: udld
fields: {udld.opcode: type, udld.device_id: device, udld.sent_through_interface: port}
examples:
  Ports that start over: udld.flags.rsy == 1
