check @ property_tests/fuzz/seeds/perftest_text/write.txt
