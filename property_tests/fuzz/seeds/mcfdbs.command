check @ examples/healthy property_tests/fuzz/seeds/sa-dump/opensm-sa.dump
