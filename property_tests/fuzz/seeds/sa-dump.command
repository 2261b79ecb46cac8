check @ examples/healthy property_tests/fuzz/seeds/mcfdbs/opensm.mcfdbs
