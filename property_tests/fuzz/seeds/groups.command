route examples/healthy --groups @
