# Two hosts and a cable, which every GNS3 server can run.
#   labctl plan      shows what would change
#   labctl apply     builds the lab, or brings it up to date
#   labctl test      checks that it works
# `labctl templates` lists the devices that your server has.

nodes:
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  PC2: {template: VPCS, ip: 10.0.0.2/24}

links:
  - PC1 -- PC2    # a node with several ports needs one named, as in R1:eth0

tests:
  reach: {from: PC1, ping: PC2}
