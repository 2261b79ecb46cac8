check @ examples/healthy/opensm-subnet.lst examples/healthy/opensm.fdbs property_tests/fuzz/seeds/mcfdbs/opensm.mcfdbs
