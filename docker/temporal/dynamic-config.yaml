# The server would otherwise report its version to Temporal's makers.
frontend.enableServerVersionCheck:
  - value: false
# Lets repositories take turns in the queue of jails.
matching.useNewMatcher: [{ value: true }]
matching.enableFairness: [{ value: true }]
# Turns are taken within a partition only.
matching.numTaskqueueReadPartitions: [{ value: 1 }]
matching.numTaskqueueWritePartitions: [{ value: 1 }]
