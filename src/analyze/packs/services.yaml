name: dhcp
aliases: [bootp]
description: DHCP for IPv4
filter: dhcp
fields:
  dhcp.option.dhcp: type
  dhcp.hw.mac_addr: client
  dhcp.ip.your: address
  dhcp.option.dhcp_server_id: server
  dhcp.option.router: gateway
  dhcp.ip.relay: relay
meanings:
  dhcp.option.dhcp: {4: declined by the client, 6: refused by the server}
examples:
  Offers: dhcp.option.dhcp == 2
  Relayed messages: dhcp.ip.relay != 0.0.0.0
checks:
  dhcp-unanswered:
    severity: major
    problem: A DHCP client gets no offer
    fix: Check that a server or relay is in this VLAN, and that its pool has addresses left.
    when: dhcp.option.dhcp == 1
    # A client's request shows that it had an offer, which a switch may have sent elsewhere.
    until: dhcp.option.dhcp in {2, 3}
    by: [dhcp.hw.mac_addr]
    speaker: dhcp.hw.mac_addr
    rule: {kind: unanswered, tries: 3, grace: 1s}
  dhcp-refused:
    severity: major
    problem: A DHCP lease keeps being refused
    fix: Check that the pool fits the subnet, and exclude the addresses that are in use.
    when: dhcp.option.dhcp in {4, 6}
    by: [dhcp.hw.mac_addr]
    show: [dhcp.option.dhcp, dhcp.hw.mac_addr]
    # One refusal is how a client learns that it has moved.
    rule: {kind: rate, count: 2, window: 1m}
  dhcp-two-servers:
    severity: minor
    problem: Two DHCP servers answer one client
    fix: Unless both are meant to, turn one off.
    when: dhcp.option.dhcp == 2
    by: [dhcp.id]
    speaker: dhcp.option.dhcp_server_id
    show: [dhcp.option.router]
    rule: {kind: conflict, turns: 1}
---
name: dns
description: The Domain Name System
filter: dns
fields: {dns.qry.name: name, dns.qry.type: type, dns.flags.response: answer, dns.flags.rcode: result, dns.a: address}
meanings:
  dns.flags.rcode: {2: server failure, 5: refused}
examples:
  Names that do not exist: dns.flags.rcode == 3
  Slow answers: dns.time > 0.5
checks:
  dns-unanswered:
    severity: major
    problem: DNS queries get no answer
    fix: Check the client's server address, the route to it, and that the server runs.
    when: dns.flags.response == 0
    by: [src, dst]
    until: dns.flags.response == 1
    until_by: [dst, src]
    show: [dst]
    rule: {kind: unanswered, tries: 3, grace: 2s}
  dns-error:
    severity: minor
    problem: A DNS server fails or refuses queries
    fix: Check its forwarders, and which clients it serves.
    when: dns.flags.rcode in {2, 5}
    by: [src]
    show: [dns.flags.rcode, dns.qry.name]
    rule: {kind: match}
---
name: nbns
description: NetBIOS names
filter: nbns
fields: {nbns.name: name, nbns.addr: address, nbns.flags.opcode: operation, nbns.flags.rcode: result}
examples:
  Names that are taken: nbns.flags.rcode == 6
---
name: http
description: HTTP/1
filter: http
fields: {http.request.method: method, http.host: host, http.response.code: status, http.content_type: content type}
secrets: [http.authorization, http.authbasic, http.proxy_authorization, http.cookie, http.set_cookie]
examples:
  Requests: http.request
  Errors: http.response.code >= 400
checks:
  http-server-error:
    severity: minor
    problem: A web server answers with errors
    fix: Read the server's log. With 502 or 504, check its way to the server behind it.
    when: http.response.code > 499
    by: [src]
    show: [http.response.code]
    rule: {kind: match}
---
name: snmp
description: The Simple Network Management Protocol
filter: snmp
fields: {snmp.version: version, snmp.data: type, snmp.name: object, snmp.error_status: error}
secrets: [snmp.community, snmp.msgAuthenticationParameters]
examples:
  Traps: snmp.data in {4, 7}
checks:
  snmp-unanswered:
    severity: major
    problem: SNMP requests get no answer
    fix: Check the community, and the agent's access list.
    when: snmp.data in {0, 1, 3, 5}
    by: [src, dst]
    until: snmp.data == 2
    until_by: [dst, src]
    show: [dst]
    rule: {kind: unanswered, tries: 3, grace: 1s}
---
name: telnet
description: Telnet sessions
filter: telnet
fields: {telnet.cmd: command, telnet.subcmd: option}
secrets: [telnet.data]
examples:
  Negotiation: telnet.cmd
