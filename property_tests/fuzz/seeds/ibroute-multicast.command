check @ verify/routing/testdata/ibnetdiscover.txt
