- issue_key: ospf-hello-interval
  fault_type: ospf
  issue_name: OSPF hello intervals differ
  severity: major
  difficulty: beginner
  finding: ospf-timers
  site: ospf-interface
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         ip ospf hello-interval {{ hello + 1 }}
      undo: &timers |
        {{ section }}
         no ip ospf hello-interval ...
         no ip ospf dead-interval ...
        {{ was('ip ospf hello-interval') }}
        {{ was('ip ospf dead-interval') }}
  takes: dead
  symptom: &gone Remote networks are gone, though the routers can ping each other.
  hints:
    - Two routers become neighbours only if their Hellos agree.
    - Compare {{ interface }} of {{ device }} with the other end.
  answer: "{{ interface }} of {{ device }} has a hello interval of {{ hello + 1 }} s. It should be {{ hello }} s."

- issue_key: ospf-dead-interval
  fault_type: ospf
  issue_name: OSPF dead intervals differ
  severity: major
  difficulty: intermediate
  finding: ospf-timers
  site: ospf-interface
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         ip ospf dead-interval {{ dead + hello }}
      undo: *timers
  takes: dead + hello
  symptom: *gone
  hints:
    - Two routers become neighbours only if their Hellos agree.
    - Compare {{ interface }} of {{ device }} with the other end.
  answer: "{{ interface }} of {{ device }} has a dead interval of {{ dead + hello }} s. It should be {{ dead }} s."

- issue_key: ospf-area
  fault_type: ospf
  issue_name: OSPF areas differ
  severity: major
  difficulty: beginner
  finding: ospf-area
  site: ospf-interface
  when: area not in ['51', '0.0.0.51']
  ways:
    - devices: [frr, ios]
      inject: |
        {{ area_section }}
         no {{ area_command }} {{ area }}
         {{ area_command }} 51
      undo: |
        {{ area_section }}
         no {{ area_command }} ...
         {{ area_command }} {{ area }}
  takes: dead
  symptom: *gone
  hints:
    - Two routers become neighbours only if their Hellos agree.
    - Compare {{ interface }} of {{ device }} with the other end.
  answer: "{{ interface }} of {{ device }} is in area 51. It belongs in area {{ area }}."

- issue_key: ospf-authentication
  fault_type: ospf
  issue_name: OSPF authentication on one side only
  severity: major
  difficulty: intermediate
  finding: ospf-authentication
  site: ospf-interface
  when: not was('ip ospf authentication') and not was('ip ospf message-digest-key')
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         ip ospf message-digest-key 7 md5 audit
         ip ospf authentication message-digest
      undo: |
        {{ section }}
         no ip ospf authentication ...
         no ip ospf message-digest-key 7 ...
  takes: dead
  symptom: Remote networks have been gone since a security audit, though the routers can ping each other.
  hints:
    - Compare the headers of both routers' Hellos.
    - Compare {{ interface }} of {{ device }} with the other end.
  answer: "{{ interface }} of {{ device }} demands MD5 authentication, which its neighbour does not use. Remove it."

- issue_key: ospf-passive
  fault_type: ospf
  issue_name: OSPF interface made passive
  severity: major
  difficulty: beginner
  site: ospf-interface
  ways:
    - devices: [frr]
      inject: |
        {{ section }}
         ip ospf passive
      undo: |
        {{ section }}
         no ip ospf passive
    - devices: [ios]
      inject: |
        {{ process }}
         passive-interface {{ interface }}
      undo: |
        {{ process }}
         no passive-interface {{ interface }}
  takes: dead
  symptom: *gone
  hints:
    - Check that both routers send Hellos.
    - Look at OSPF on {{ interface }} of {{ device }}.
  answer: "{{ interface }} of {{ device }} is passive, so it sends no Hellos."

- issue_key: ospf-network-type
  fault_type: ospf
  issue_name: OSPF network types differ
  severity: major
  difficulty: advanced
  site: ospf-interface
  ways:
    - devices: [frr, ios]
      inject: |
        {{ section }}
         ip ospf network {{ 'broadcast' if was('ip ospf network point-to-point') else 'point-to-point' }}
      undo: |
        {{ section }}
         no ip ospf network ...
        {{ was('ip ospf network') }}
  takes: dead + 5
  symptom: Remote networks are gone, though the routers list each other as neighbours.
  hints:
    - Compare how each router describes the link in its router LSA.
    - Compare {{ interface }} of {{ device }} with the other end.
  answer: One end of {{ link }} is point-to-point and the other broadcast. {{ device }} was changed.

- issue_key: ospf-router-id
  fault_type: ospf
  issue_name: Duplicate OSPF router id
  severity: critical
  difficulty: advanced
  finding: ospf-duplicate-id
  site: ospf-interface
  when: neighbor_id
  ways:
    - devices: [frr]
      inject: |
        {{ process }}
         ospf router-id {{ neighbor_id }}
         do clear ip ospf process
      undo: |
        {{ process }}
         no ospf router-id ...
         {{ 'ospf router-id ' ~ router_id if router_id else '' }}
         do clear ip ospf process
    - devices: [ios]
      inject: |
        {{ process }}
         shutdown
         router-id {{ neighbor_id }}
         no shutdown
      undo: |
        {{ process }}
         shutdown
         no router-id ...
         {{ 'router-id ' ~ router_id if router_id else '' }}
         no shutdown
  takes: dead
  symptom: Remote networks have been gone since a config was copied from one router to another.
  hints:
    - Check who each Hello says it is from.
    - Look at the OSPF process of {{ device }}.
  answer: "{{ device }} has the router id {{ neighbor_id }}, as its neighbour does. Give it its own, and restart OSPF."
