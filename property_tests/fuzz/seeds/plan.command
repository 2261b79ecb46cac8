check examples/healthy/opensm-subnet.lst --plan @
