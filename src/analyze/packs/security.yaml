name: ssh
description: Secure Shell
filter: ssh
fields: {ssh.protocol: software, ssh.message_code: message, ssh.kex_algorithms: key exchanges}
examples:
  The algorithms on offer: ssh.message_code == 20
---
name: tls
aliases: [ssl]
description: Transport Layer Security
filter: tls
fields:
  tls.handshake.type: handshake message
  tls.handshake.extensions_server_name: server name
  tls.handshake.ciphersuite: cipher suite
  tls.alert_message.desc: alert
meanings:
  tls.alert_message.desc:
    {40: handshake failure, 42: bad certificate, 45: certificate expired, 48: unknown CA, 70: protocol version, 112: unknown name}
examples:
  Client hellos: tls.handshake.type == 1
checks:
  tls-alert:
    severity: major
    problem: A TLS handshake fails
    fix: Check the certificate and the clocks, and that both sides share a version and a cipher suite.
    when: tls.alert_message.level == 2
    by: [src, dst]
    show: [tls.alert_message.desc, dst]
    rule: {kind: match}
---
name: ocsp
description: Questions on whether a certificate is revoked
filter: ocsp
fields: {ocsp.serialNumber: serial number, ocsp.responseStatus: result, ocsp.certStatus: certificate's state}
examples:
  Revoked certificates: ocsp.certStatus == 1
---
name: isakmp
aliases: [ike]
description: IKE, versions 1 and 2, which sets up IPsec
filter: isakmp
fields: {isakmp.ispi: initiator's SPI, isakmp.rspi: responder's SPI, isakmp.exchangetype: exchange, isakmp.notify.msgtype: notification}
meanings:
  isakmp.notify.msgtype: {14: no proposal chosen, 18: wrong identity, 24: authentication failed, 38: traffic selectors refused}
examples:
  Notifications: isakmp.notify.msgtype
checks:
  ike-rejected:
    severity: major
    problem: An IPsec peer rejects the negotiation
    fix: Give both peers the same proposals and key, and selectors that mirror each other.
    when: isakmp.notify.msgtype in {14, 18, 24, 38}
    by: [src, dst]
    show: [isakmp.notify.msgtype, dst]
    rule: {kind: match}
  ike-unanswered:
    severity: major
    problem: An IPsec peer does not answer
    fix: Check the peer's address, that it has IKE on, and that UDP ports 500 and 4500 pass.
    when: isakmp.rspi == "0000000000000000"
    by: [src, dst]
    until: isakmp.ispi
    until_by: [dst, src]
    show: [dst]
    rule: {kind: unanswered, tries: 3, grace: 1s}
---
name: esp
description: IPsec's encrypted packets
filter: esp
fields: {esp.spi: SPI, esp.sequence: sequence}
examples:
  Through a NAT: esp && udp.port == 4500
---
name: ah
description: IPsec's authentication header
filter: ah
fields: {ah.spi: SPI, ah.sequence: sequence, ah.next_header: next header}
examples:
  Tunnel mode: ah.next_header == 4
---
name: eapol
aliases: [dot1x]
description: IEEE 802.1X logins on a port
filter: eapol
fields: {eapol.type: type, eap.code: code, eap.type: method, eap.identity: identity}
examples:
  Results: eap.code in {3, 4}
checks:
  eap-failure:
    severity: major
    problem: An 802.1X login is refused
    fix: Check the client's name, password and method against the RADIUS server.
    when: eap.code == 4
    until: eap.code == 3
    by: [src, dst]
    show: [dst]
    rule: {kind: match}
---
name: radius
description: RADIUS logins and accounting
filter: radius
fields: {radius.code: type, radius.id: request, radius.User_Name: user, radius.NAS_IP_Address: device}
secrets: [radius.User_Password, radius.User_Password_encrypted, radius.CHAP_Password]
examples:
  Results: radius.code in {2, 3}
checks:
  radius-rejected:
    severity: minor
    problem: A RADIUS server rejects a login
    fix: Check the user's password, and the secret that the device shares with the server.
    when: radius.code == 3
    until: radius.code == 2
    by: [src, dst]
    show: [dst]
    rule: {kind: match}
  radius-unanswered:
    severity: major
    problem: A RADIUS server does not answer
    fix: Check its address and port, and that it knows this device and its shared secret.
    when: radius.code == 1
    by: [src, dst]
    until: radius.code in {2, 3, 11}
    until_by: [dst, src]
    show: [dst]
    rule: {kind: unanswered, tries: 3, grace: 1s}
---
name: tacacs
aliases: [tacplus, tacacs+]
description: TACACS+ and the TACACS before it
filter: tacplus || tacacs
fields: {tacplus.type: type, tacplus.seqno: sequence, tacplus.session_id: session, tacplus.flags.unencrypted: in the clear}
secrets: [tacplus.auth_password, tacacs.password]
examples:
  Logins: tacplus.type == 1
checks:
  tacacs-unencrypted:
    severity: minor
    problem: TACACS+ is sent in the clear
    fix: Set a shared key on the device and the server.
    when: tacplus.flags.unencrypted == 1
    by: [pair]
    rule: {kind: match}
