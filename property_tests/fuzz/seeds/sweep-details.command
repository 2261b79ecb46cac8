check examples/healthy @
