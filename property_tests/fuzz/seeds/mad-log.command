diff examples/healthy examples/healthy --sm H0 --mads @
