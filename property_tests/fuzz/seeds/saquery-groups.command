check @ verify/routing/testdata/ibnetdiscover.txt property_tests/fuzz/seeds/ibroute-multicast/grid.txt
