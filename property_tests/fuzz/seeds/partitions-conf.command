check examples/healthy --only topology.* --partitions @
