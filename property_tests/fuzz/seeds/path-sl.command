check @ verify/routing/testdata/ibnetdiscover.txt verify/routing/testdata/opensm.fdbs
