name: bgp
description: BGP-4
filter: bgp
fields:
  bgp.type: type
  bgp.open.myas: AS
  bgp.open.identifier: router id
  bgp.open.holdtime: hold time
  bgp.cap.mp.afi: address families
  bgp.nlri_prefix: prefixes
  bgp.withdrawn_prefix: withdrawn
  bgp.notify.major_error: error
  bgp.notify.minor_error_open: reason
  bgp.notify.error_open.bad_peer_as: refused AS
  bgp.notify.minor_error_update: reason
  bgp.notify.minor_error_cease: reason
meanings:
  bgp.cap.mp.afi: {1: IPv4, 2: IPv6, 25: L2VPN}
  bgp.notify.minor_error_open:
    {1: unsupported version, 2: wrong AS number, 3: bad router id, 4: unsupported option, 6: unacceptable hold time, 7: unsupported capability}
  bgp.notify.minor_error_update:
    {1: malformed attributes, 3: missing attribute, 6: bad origin, 8: bad next hop, 11: malformed AS path}
  bgp.notify.minor_error_cease: {2: shut down, 3: neighbour removed, 4: reset, 6: configuration changed}
examples:
  Sessions that start: bgp.type == 1
  Errors: bgp.type == 3
  Withdrawn routes: bgp.withdrawn_prefix
checks:
  bgp-open-refused:
    severity: critical
    problem: A BGP router refuses its neighbour's OPEN
    fix: For a wrong AS number, make `remote-as` on the router that refuses equal to its neighbour's AS.
    when: bgp.notify.major_error == 2
    # A keepalive from the router that refused. Its neighbour may send one either way.
    until: &accepted bgp.type == 4
    by: &direction [src, dst]
    show: [bgp.notify.minor_error_open, bgp.notify.error_open.bad_peer_as, dst]
    rule: {kind: match}
  bgp-update-refused:
    severity: major
    problem: A BGP router ends a session over a bad UPDATE
    fix: Find the attribute in the UPDATE before this frame, and the policy that sets it.
    when: bgp.notify.major_error == 3
    by: *direction
    show: [bgp.notify.minor_error_update, dst]
    rule: {kind: match}
  bgp-hold-expired:
    severity: major
    problem: A BGP session timed out
    fix: Look for loss on the path, or for an MTU that drops large UPDATEs.
    when: bgp.notify.major_error == 4
    until: *accepted
    by: *direction
    show: [dst]
    rule: {kind: match}
  bgp-prefix-limit:
    severity: major
    problem: A BGP neighbour sent more prefixes than it may
    fix: Filter what the neighbour announces, or raise `maximum-prefix`.
    when: bgp.notify.minor_error_cease == 1
    by: *direction
    show: [dst]
    rule: {kind: match}
  bgp-shutdown:
    severity: info
    problem: An operator ended a BGP session
    fix: If that was not meant, take `shutdown` off the neighbour.
    when: bgp.notify.minor_error_cease in {2, 3, 4, 6}
    until: *accepted
    by: *direction
    show: [bgp.notify.minor_error_cease, dst]
    rule: {kind: match}
  bgp-duplicate-id:
    severity: critical
    problem: Two BGP neighbours have one router id
    fix: Give one of them another router id.
    when: bgp.open.identifier
    by: [pair, bgp.open.identifier]
    show: [bgp.open.identifier]
    rule: {kind: conflict, turns: 1}
  bgp-no-common-family:
    severity: major
    problem: BGP neighbours have no address family in common
    fix: Activate the neighbour in the same address family on both routers.
    when: bgp.cap.mp.afi
    by: [pair]
    rule: {kind: differ, fields: [bgp.cap.mp.afi], overlap: true}
  bgp-no-connection:
    severity: major
    problem: A BGP router cannot connect to its neighbour
    fix: Check that the neighbour is reachable and names this source address, and compare passwords and TTL limits.
    when: tcp.dstport == 179 && tcp.flags.syn == 1 && tcp.flags.ack == 0
    until: tcp.srcport == 179 && tcp.flags.syn == 1 && tcp.flags.ack == 1 || bgp.type
    by: [pair]
    show: [dst]
    live: 3m
    # An attempt to connect is not yet BGP to tshark.
    layer: tcp
    rule: {kind: unanswered, tries: 3, grace: 1s}
