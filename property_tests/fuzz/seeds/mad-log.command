diff examples/healthy examples/healthy --mads @
