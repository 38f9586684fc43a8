- issue_key: link-down
  fault_type: link
  issue_name: Link down
  severity: critical
  difficulty: beginner
  site: port
  ways: [{impair: {down: true}}]
  symptom: Part of the network went silent from one moment to the next.
  hints:
    - Follow the path hop by hop, and find the last device that answers.
    - Nothing gets across one of the links of {{ device }}.
  answer: The link {{ link }} is suspended. Resume it.

- issue_key: link-unplugged
  fault_type: link
  issue_name: Cable unplugged
  severity: critical
  difficulty: beginner
  site: port
  ways: [{cable: unplug}]
  symptom: Some machines have been cut off since the cleaners came.
  hints:
    - Start at the physical layer.
    - Compare the cables of {{ device }} with the diagram.
  answer: The cable {{ link }} is missing. Plug it back in.

- issue_key: link-wrong-port
  fault_type: link
  issue_name: Cable in the wrong port
  severity: major
  difficulty: intermediate
  site: port
  ways: [{cable: move}]
  symptom: Some machines have been cut off since work in the rack, though every cable is in.
  hints:
    - A cable that is in is not always where it belongs.
    - Compare the ports in use on {{ device }} with the diagram.
  answer: The cable {{ link }} was moved to port {{ spare_port }} of {{ device }}. Move it back.

- issue_key: link-loss
  fault_type: link
  issue_name: Heavy packet loss
  severity: major
  difficulty: intermediate
  site: port
  ways: [{impair: {loss_percent: 95}}]
  symptom: Connections hardly ever work, though all links are up.
  hints:
    - Count what one device sends and what the next receives.
    - Look at the links of {{ device }}.
  answer: The link {{ link }} loses 95% of its packets. Remove the filter.

- issue_key: link-delay
  fault_type: link
  issue_name: Extreme delay
  severity: major
  difficulty: intermediate
  finding: latency
  site: port
  ways: [{impair: {delay_ms: 5000}}]
  symptom: Programs give up waiting, yet a colleague swears that the answers do arrive.
  hints:
    - Capture a ping, and look at the times.
    - Look at the links of {{ device }}.
  answer: The link {{ link }} holds each packet for five seconds. Remove the filter.

- issue_key: link-corruption
  fault_type: link
  issue_name: Corrupted frames
  severity: major
  difficulty: advanced
  finding: corruption
  site: port
  ways: [{impair: {corrupt_percent: 100}}]
  symptom: Packets arrive, and are not answered.
  hints:
    - Compare a packet as it was sent with the same packet further on.
    - Look at the links of {{ device }}.
  answer: The link {{ link }} damages its frames. Remove the filter.

- issue_key: link-drops-icmp
  fault_type: link
  issue_name: ICMP dropped
  severity: minor
  difficulty: intermediate
  site: port
  ways: [{impair: {drop: icmp}}]
  symptom: Monitoring reports machines as down, though their ARP entries are fresh.
  hints:
    - Find out which protocols get through and which do not.
    - Look at the links of {{ device }}.
  answer: The link {{ link }} drops ICMP. Remove the filter.

- issue_key: link-one-way
  fault_type: link
  issue_name: Traffic passes one way only
  severity: major
  difficulty: advanced
  site: host
  ways: [{impair: {drop: "ip dst host {{ address }}"}}]
  symptom: A user's requests reach the far end, and the answers never come back.
  hints:
    - Follow the reply, not the request.
    - Look at the link of {{ device }}.
  answer: The link {{ link }} drops IP packets for {{ address }}. Remove the filter.

- issue_key: link-drops-ospf
  fault_type: link
  issue_name: OSPF dropped
  severity: major
  difficulty: advanced
  site: ospf-interface
  ways: [{impair: {drop: ip proto 89}}]
  takes: dead
  symptom: Remote networks are gone, though the routers can ping each other and nobody changed a config.
  hints:
    - Check whether the Hellos that one router sends reach the other.
    - Look at the links of {{ device }}.
  answer: The link {{ link }} drops OSPF. Remove the filter.

- issue_key: link-drops-bgp
  fault_type: link
  issue_name: BGP dropped
  severity: major
  difficulty: advanced
  site: bgp-neighbor
  ways: [{impair: {drop: tcp port 179}}]
  takes: hold
  symptom: A partner's networks are gone, though its router answers pings and nobody changed a config.
  hints:
    - Check whether the TCP connection between the routers opens.
    - Look at the links of {{ device }}.
  answer: The link {{ link }} drops TCP port 179. Remove the filter.
