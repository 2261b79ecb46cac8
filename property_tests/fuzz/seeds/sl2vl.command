check @ verify/routing/testdata/ibnetdiscover.txt verify/routing/testdata/opensm.fdbs verify/routing/testdata/path-sl.txt
