check @ verify/routing/testdata/ports.txt verify/routing/testdata/opensm.fdbs
