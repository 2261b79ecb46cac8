check @ verify/routing/testdata/opensm.fdbs
