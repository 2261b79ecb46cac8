route examples/healthy --roots @
