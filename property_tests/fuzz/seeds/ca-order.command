traffic @ examples/healthy/opensm-subnet.lst examples/healthy/opensm.fdbs --pattern shift
